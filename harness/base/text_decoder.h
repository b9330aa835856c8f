#pragma once

#include <boost/endian/conversion.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace vramwalk {

// Turns a file's bytes into UTF-8, piece by piece. It is UTF-16 if it starts with that byte order mark, as after
// Windows PowerShell's `>`, and else UTF-8. The mark is left out.
class TextDecoder {
 public:
  // The result is valid until the next call. The first piece must hold the whole mark.
  std::string_view decode(std::string_view bytes);

 private:
  bool has_begun_ = false;
  std::optional<boost::endian::order> utf16_order_;
  std::string rest_;  // of a character that the last piece ended in
  std::string text_;
};

}  // namespace vramwalk
