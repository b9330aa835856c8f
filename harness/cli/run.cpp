// `run`, `watch` and `repro`.

#include "base/text.h"
#include "cli/common.h"
#include "cli/history.h"
#include "cli/testing.h"
#include "framework/framework_reader.h"
#include "os/desktop.h"
#include "os/files.h"
#include "os/process.h"
#include "report/explanation_text.h"
#include "store/latest_run.h"

namespace vramwalk {
namespace {

// How long a run waits for the disk to take its record for `history`.
constexpr double kRecordSeconds = 5;

Screen::Output live_output(os::Stream stream, bool json) {
  Screen::Output output{[stream](std::string_view text) { return os::print(stream, text); }};
  if (is_capable_terminal(stream) && (json || os::is_terminal(os::Stream::output))) {
    output.size = [stream] { return os::terminal_size(stream); };
    output.palette = output_palette(stream);
  }
  return output;
}

// From suites and devices to a stored and reported result.
int run_suites(const std::vector<SuiteChoice>& suites, const RunArguments& arguments, const std::optional<Crash>& crash,
               bool json) {
  const auto awake = os::keep_running();
  const PreparedRun run = prepare_run(suites, arguments, crash);

  // Only now, so that bad input leaves nothing behind.
  RunFolder folder;
  folder.open(arguments.out, runs_folder);
  mark_as_latest(folder.path());
  const os::Stream live = arguments.row_seconds && !json ? os::Stream::output : os::Stream::errors;
  Screen screen(live_output(live, json));
  Result result = carry_out(run, arguments, folder, screen);
  store_result(result, folder);
  keep_records(result, kRecordSeconds);
  os::release_signals();
  // The report must follow the rows, but need not wait for a stream that nothing reads.
  screen.drain(live == os::Stream::output ? kMaxSeconds : 1);
  show(format_named(json ? "json" : "text").result(result, {output_palette(), arguments.is_verbose}));

  const auto& trouble = folder.trouble();
  if (trouble) complain(*trouble + "; the report above is whole, but the stored run is not");
  return exit_code_of(trouble && result.verdict == Verdict::pass ? Verdict::incomplete : result.verdict);
}

}  // namespace

int run_command(const RunArguments& arguments, bool json) {
  return run_suites({{find_suite(arguments.suite), arguments.options}}, arguments, std::nullopt, json);
}

int watch_command(RunArguments arguments, bool json) {
  constexpr double kUsualRowSeconds = 2;
  arguments.suite = "watch";
  arguments.options.until_stopped = true;
  arguments.row_seconds = arguments.row_seconds.value_or(kUsualRowSeconds);
  return run_command(arguments, json);
}

int repro_command(const std::string& log, const std::vector<std::string>& framework_paths, RunArguments arguments,
                  bool json) {
  Crash crash{explain_log(log)};
  if (!framework_paths.empty()) {
    crash.framework = read_framework(framework_paths);
    const std::vector<std::string> in_log = values_of(crash.log.facts, "override");
    crash.override = in_log.empty() ? os::environment(kOverrideVariable) : in_log.back();
    if (arguments.options.hip_library.empty()) arguments.options.hip_library = crash.framework->hip_library;
  }
  // Unless a game has crashed, it was a program that uses CUDA or HIP.
  arguments.options.keeps_api = !crash.log.is_of_game;
  const std::vector<Experiment> experiments = experiments_for(crash.log);
  std::vector<SuiteChoice> suites;
  // --duration is for the suite that looks for the trouble, which is the last that the log calls for.
  const std::string timed = filtered(experiments, std::not_fn(&Experiment::is_optional)).back().suite;
  for (const Experiment& experiment : experiments) {
    SuiteChoice& suite =
        suites.emplace_back(SuiteChoice{find_suite(experiment.suite), arguments.options, experiment.is_optional});
    suite.options.settings = experiment.settings;
    if (experiment.suite != timed) suite.options.duration.reset();
    if (!suite.options.duration) suite.options.duration = experiment.duration;
  }
  os::print(os::Stream::errors, explanation_lead(crash.log, output_palette(os::Stream::errors)));
  return run_suites(suites, arguments, crash, json);
}

}  // namespace vramwalk
