#pragma once

#include <boost/core/noncopyable.hpp>
#include <functional>
#include <memory>
#include <string_view>

#include "base/background_thread.h"

namespace vramwalk {

// Writes from a thread of its own, so that a reader which stalls holds nothing up. A thread that is still stuck at the
// end is left behind.
class BackgroundWriter : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  static constexpr size_t kMostWaitingBytes = size_t{1} << 20U;

  // `write` may block for ever, and says whether it wrote.
  explicit BackgroundWriter(std::function<bool(std::string_view)> write);
  ~BackgroundWriter();

  // Drops the text where too much is waiting already, and then returns false.
  bool add(std::string_view text);
  [[nodiscard]] bool is_busy() const;
  [[nodiscard]] bool has_failed() const;
  // Waits until all is written, or for so long.
  void drain(double seconds) const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  BackgroundThread thread_;
};

}  // namespace vramwalk
