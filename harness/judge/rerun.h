#pragma once

#include "model/result.h"

namespace vramwalk {

// --max-temp after a blank, or nothing where no limit is set.
std::string max_temp_option(const RunOptions& options);

// --image and --env, as the job has them, each after a blank.
std::string loading_options(const Job& job);

// The shell command that recreates the conditions of one of the trial's findings: the device, the data, and whatever
// tests and time it took to show.
std::string rerun_command(const TrialResult& trial, const Finding& finding,
                          const std::vector<const TrialResult*>& others = {});

}  // namespace vramwalk
