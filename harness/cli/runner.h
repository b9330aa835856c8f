// What `run` and `repro` share: from suites and devices to a stored and reported result.
#pragma once

#include "cli/commands.h"
#include "supervisor/planning.h"

namespace vramwalk {

// With a log, and no device named, it takes the cards that the log points to. Returns the exit code.
int carry_out(const std::vector<SuiteChoice>& suites, const RunArguments& arguments,
              const std::optional<Explanation>& log, bool json);

}  // namespace vramwalk
