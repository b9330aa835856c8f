#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vramwalk::os {

// Standard output or standard error.
enum class Stream : std::uint8_t { output, errors };

// Unbuffered, and takes no lock that would hold up the program's exit. Says whether it was all written.
bool print(Stream stream, std::string_view text);

// Whether anything that was meant for standard output did not get there.
bool has_lost_output();

// Whether it goes to a screen that takes escape codes.
bool is_terminal(Stream stream);

// As it is taken to be where the terminal does not tell.
struct TerminalSize {
  size_t columns = 80;
  size_t lines = 24;
};
TerminalSize terminal_size(Stream stream);

std::string host_name();

}  // namespace vramwalk::os
