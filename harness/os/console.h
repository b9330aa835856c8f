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

// A closed standard stream would lend its number to the next file that is opened, and that file would get its text.
// Afterwards, writing to such a stream fails as it should.
void reserve_standard_streams();

bool is_terminal(Stream stream);
unsigned terminal_columns(Stream stream);

std::string host_name();

}  // namespace vramwalk::os
