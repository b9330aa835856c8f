#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vramwalk::os {

enum class Stream : std::uint8_t { output, errors };

// Unbuffered. Says whether it was all written.
bool print(Stream stream, std::string_view text);

// Whether anything that was meant for standard output did not get there.
bool has_lost_output();

// Whether it goes to a screen that takes escape codes.
bool is_terminal(Stream stream);
inline constexpr unsigned kUsualColumns = 80;
unsigned terminal_columns(Stream stream);

std::string host_name();

}  // namespace vramwalk::os
