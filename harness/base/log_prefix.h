#pragma once

#include <string_view>

namespace vramwalk {

// The length of the time stamps, quotation marks and process names that start a line of a log.
size_t prefix_length(std::string_view line);

}  // namespace vramwalk
