// Errors in the form that the caller reads: a person, a script or a scheduler's hook.
#pragma once

#include <string>
#include <vector>

#include "model/exit_codes.h"

namespace vramwalk {

// How the caller wants to hear of an error. It is read ahead of the parser, so that it holds for the parser's errors.
struct ErrorStyle {
  bool json = false;
  ExitCodes codes = ExitCodes::default_;
};

ErrorStyle error_style_of(const std::vector<std::string>& words);

// Tells the error, and returns `exit_code`.
int refuse(const std::string& message, ErrorStyle style, int exit_code);

// The last defence against a file that no other limit has refused. Workers would inherit it, so it is only for commands
// that start none.
void limit_reader_memory(ErrorStyle style);

}  // namespace vramwalk
