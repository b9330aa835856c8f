// Undoes what terminals, shells, web pages and log collectors do to a message.
#pragma once

#include <string>
#include <string_view>

namespace vramwalk {

// Whether `clean_line` could change the line.
bool needs_cleaning(std::string_view line);

// Drops colour codes and markup, and undoes the escapes of JSON and HTML. A carriage return or an escaped line break
// becomes '\n'.
std::string clean_line(std::string_view line);

}  // namespace vramwalk
