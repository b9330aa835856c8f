// Undoes what terminals, shells, web pages and log collectors do to a message.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace vramwalk {

// Bytes to UTF-8. UTF-16 is recognised by its mark or by its zero bytes.
class TextDecoder {
 public:
  // The result is valid until the next call. The first piece must hold the first few bytes.
  std::string_view decode(std::string_view bytes);

 private:
  enum class Encoding : std::uint8_t { unknown, utf8, utf16_little, utf16_big };

  Encoding encoding_ = Encoding::unknown;
  std::string undecoded_;
  std::string text_;
};

// Whether `clean_line` could change the line.
bool needs_cleaning(std::string_view line);

// Drops colour codes and markup, and undoes the escapes of JSON and HTML. A carriage return or an escaped line break
// becomes '\n'.
std::string clean_line(std::string_view line);

// The length of the time stamps, quotation marks and process names that start a line.
size_t prefix_length(std::string_view line);

}  // namespace vramwalk
