// The commands and their options.
#pragma once

#include "cli/commands.h"
#include "cli/errors.h"

namespace vramwalk {

// A command, and the arguments of each command that there is.
struct Invocation {
  std::string command;
  std::string format = "text";
  RunArguments run;  // also of `watch`, `check` and `repro`
  CheckArguments check;
  std::string log;
  TargetsArguments targets;  // also of `repro`
  std::optional<std::string> suite;
  ReportArguments report;
  CompareArguments compare;
  HistoryArguments history;
  FleetArguments fleet;
};

// Nothing where the words ask for the help or the version, which it then shows. Throws InputError.
std::optional<Invocation> parse_command_line(std::vector<std::string> words, ErrorStyle& style);

}  // namespace vramwalk
