#pragma once

#include <string>
#include <string_view>

namespace vramwalk {

// Printable, and safe as the text or a quoted attribute of HTML or XML.
std::string escaped(std::string_view text);

}  // namespace vramwalk
