#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vramwalk::os {

enum class Stream : std::uint8_t { output, errors };

// Unbuffered. Says whether it was all written.
bool print(Stream stream, std::string_view text);

bool is_terminal(Stream stream);
unsigned terminal_columns(Stream stream);

std::string host_name();

// UTC, as in 2026-01-31T12:00:00Z.
std::string current_time();

}  // namespace vramwalk::os
