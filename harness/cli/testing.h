// The steps that `run`, `watch`, `repro` and `check` share.
#pragma once

#include "cli/commands.h"
#include "report/live/screen.h"
#include "repro/reproduction.h"
#include "scheduler/planning.h"
#include "store/run_folder.h"

namespace vramwalk {

// A run that is planned, and has not started.
struct PreparedRun {
  RunStarted start;
  std::vector<Event> opening;  // what the journal says before the first trial
  Plan plan;
  std::map<std::string, std::vector<DriverReported>> earlier_events{};  // by device
};

RunStarted start_of_run(const std::string& suite_name, const RunArguments& arguments);

// Finds the devices and plans their trials. With a crash, and no device named, it takes the cards that its log points
// to. Throws InputError.
PreparedRun prepare_run(const std::vector<SuiteChoice>& suites, const RunArguments& arguments,
                        const std::optional<Crash>& crash, Deadline deadline = {});

Result carry_out(const PreparedRun& run, const RunArguments& arguments, RunFolder& folder, Screen& screen,
                 Deadline deadline = {});

// Puts the result and its web page in the folder, which the result then names.
void store_result(Result& result, RunFolder& folder);

}  // namespace vramwalk
