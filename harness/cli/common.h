#pragma once

#include "model/suite.h"
#include "os/console.h"
#include "report/palette.h"

namespace vramwalk {

// In UTF-8, without a byte order mark. Throws as os::read_all does.
std::string read_text_file(const std::string& name, u64 limit);

// A built-in suite by name, else a file. Throws InputError.
SuiteSource find_suite(const std::string& name);

bool is_capable_terminal(os::Stream stream);
Palette output_palette(os::Stream stream = os::Stream::output);

// To standard output. A failure is told on standard error, and the program then cannot exit with 0.
void show(const std::string& text);
// Replaces the file at one stroke. A failure is told on standard error; says whether there was none.
bool write_output_file(const std::string& name, const std::string& text);
void complain(const std::string& message);

}  // namespace vramwalk
