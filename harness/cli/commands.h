// The commands. Each returns its exit code, and throws InputError for bad input.
#pragma once

#include <random>

#include "compare/comparison.h"
#include "fleet/fleet.h"
#include "model/explanation.h"
#include "model/job.h"
#include "report/formats.h"
#include "telemetry/earlier_events.h"

namespace vramwalk {

// The command line of `run`, `watch` and `repro`, and the part that `check` shares with them.
struct RunArguments {
  std::string suite = "quick";
  std::vector<std::string> devices;
  std::vector<std::string> environments;
  std::optional<std::string> out;
  bool second_opinion = false;
  bool is_verbose = false;
  std::string note;
  std::optional<u64> expected_gpus;
  std::optional<double> row_seconds;  // only of `watch`
  LogLimits log_limits;
  RunOptions options = [] {
    RunOptions fresh;
    fresh.seed = std::random_device()();
    return fresh;
  }();
};

// The options that only `check` has.
struct CheckArguments {
  bool is_passive = false;
  double timeout = 30;
  double hang_timeout = 10;
  std::optional<double> setup_timeout{};
  ExitCodes exit_codes = ExitCodes::default_;
  std::vector<Verdict> fail_on{};  // these get the exit code of a failure
  std::optional<std::string> acknowledged_file{};
  std::optional<std::string> output_file{};
};

// The command line of `report`.
struct ReportArguments {
  std::optional<std::string> run;  // a folder or a result; without it, the latest run
  bool is_verbose = false;
  bool redacts = false;
  std::string note;
  std::optional<std::string> output_file;
};

// The command line of `fleet`.
struct FleetArguments {
  std::vector<std::string> runs;
  Expectation expected;
  std::optional<std::string> hosts_file;
  bool is_verbose = false;
};

// The command line of `targets`.
struct TargetsArguments {
  std::vector<std::string> paths;
  std::vector<std::string> targets;  // in place of the cards here
};

// The command line of `compare`.
struct CompareArguments {
  std::string base;
  std::string next;
  CompareOptions options;
  bool is_verbose = false;
};

// The command line of `history`.
struct HistoryArguments {
  std::vector<std::string> paths;  // without any, this machine's own records
  double threshold = CompareOptions().threshold;
  std::optional<double> since_seconds;
  bool is_verbose = false;
};

int list_command(bool json);
int run_command(const RunArguments& arguments, bool json);
int watch_command(RunArguments arguments, bool json);
int check_command(const CheckArguments& check, RunArguments arguments, const Format& format);
int explain_command(const std::string& log, bool json);
int repro_command(const std::string& log, const std::vector<std::string>& framework_paths, RunArguments arguments,
                  bool json);
int targets_command(const TargetsArguments& arguments, bool json);
int suites_command(const std::optional<std::string>& suite, bool json);
int report_command(const ReportArguments& arguments, const Format& format);
int compare_command(const CompareArguments& arguments, const Format& format);
int history_command(const HistoryArguments& arguments, const Format& format);
int fleet_command(const FleetArguments& arguments, const Format& format);

// Whether a double click started the program, or files that were dropped on it.
bool is_started_by_mouse(const std::vector<std::string>& arguments);
// Explains the logs. With none, it tests every GPU and opens the report.
int mouse_command(const std::vector<std::string>& logs);

std::string version_text();
const char* built_from_commit();

// Streams a file, or standard input for "-". Throws InputError where it is unreadable, empty or not text.
Explanation explain_log(const std::string& name);

}  // namespace vramwalk
