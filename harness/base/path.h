#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace vramwalk {

// A path that takes text as UTF-8. On Windows the standard one takes each byte for a letter, though its `string` gives
// UTF-8. So text that may not be ASCII must become a Path before it is joined to one.
class Path : public std::filesystem::path {
 public:
  Path() = default;
  Path(std::filesystem::path other) : path(std::move(other)) {}
  Path(std::string_view text) : path(std::u8string(text.begin(), text.end())) {}
  Path(const std::string& text) : Path(std::string_view(text)) {}
  Path(const char* text) : Path(std::string_view(text)) {}
};

}  // namespace vramwalk
