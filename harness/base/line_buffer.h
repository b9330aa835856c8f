#pragma once

#include "base/text.h"

namespace vramwalk {

// Cuts a stream of bytes into lines, and keeps an unfinished one until the rest of it comes.
class LineBuffer {
 public:
  template <class OnLine>
  void feed(std::string_view bytes, const OnLine& on_line) {
    rest_ += bytes;
    if (bytes.find('\n') == std::string_view::npos) return;
    const auto lines = split(rest_, '\n');
    for (size_t i = 0; i + 1 < lines.size(); ++i) on_line(lines[i]);
    rest_.erase(0, rest_.size() - lines.back().size());
  }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string rest_;
};

}  // namespace vramwalk
