// `run`, `watch` and `repro`.

#include "base/input_error.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "os/desktop.h"
#include "os/drivers.h"
#include "os/process.h"
#include "scheduler/planning.h"
#include "supervisor/discovery.h"
#include "supervisor/selection.h"
#include "supervisor/supervision.h"
#include "triage/reproduction.h"

namespace vramwalk {
namespace {

Screen::Output live_output(os::Stream stream, bool json) {
  Screen::Output output{[stream](std::string_view text) { return os::print(stream, text); }};
  if (is_capable_terminal(stream) && (json || os::is_terminal(os::Stream::output))) {
    output.size = [stream] { return os::terminal_size(stream); };
    output.palette = output_palette(stream);
  }
  return output;
}

void check_all_can_start(const Plan& plan, const RunOptions& options) {
  if (!options.until_stopped || options.duration || plan.trials.size() <= plan.cards.size()) return;
  throw InputError(
      "a card's environments, back ends and partitions are tested one after another, and the first would never end; "
      "give --duration, or name only one");
}

bool involves_overrides(const std::vector<SuiteChoice>& suites, const Environment& named) {
  return named != without_overrides(named) || std::ranges::any_of(suites, [](const SuiteChoice& suite) {
           return parse_suite(suite.source).tries_overrides;
         });
}

// From suites and devices to a stored and reported result. With a log, and no device named, it takes the cards that the
// log points to.
int run_suites(const std::vector<SuiteChoice>& suites, const RunArguments& arguments,
               const std::optional<Explanation>& log, bool json) {
  const auto names = transformed(transformed(suites, outline_trial), &TrialPlanned::suite_name);
  const std::vector<Environment> environments = parse_environments(arguments.environments);
  const RunStarted run{kFirstFormat,           kVersion,        current_time(), joined(names, "+"),
                       arguments.options.seed, os::host_name(), os::platform(), arguments.note};

  os::catch_signals();
  const auto awake = os::keep_running();
  const Request request{suites, environments, !arguments.devices.empty(), arguments.second_opinion || log};
  // `watch` may have to offer a card's Vulkan name.
  const bool needs_twins = request.second_opinion || arguments.row_seconds;
  const Inventory inventory = discover(backends_for(arguments.devices, needs_twins), arguments.options,
                                       {.involves_overrides = involves_overrides(suites, environments.front())});
  Selection selection = os::stop_request() ? Selection{} : select_devices(arguments.devices, inventory);
  if (log && arguments.devices.empty()) selection.devices = cards_for(*log, selection.devices);
  const Plan plan = plan_trials(request, selection.devices, inventory);
  check_all_can_start(plan, arguments.options);

  // Only now, so that bad input leaves nothing behind.
  RunFolder folder(arguments.out);
  Recorder recorder(folder);
  recorder.record("", run);
  if (log) recorder.record("", LogExplained{*log});
  for (const MissingBackend& missing : inventory.missing_backends) recorder.record("", missing);
  for (const std::string& problem : selection.problems) recorder.record("", Problem{problem});
  for (const std::string& note : inventory.notes) recorder.record("", Note{note});
  for (const std::string& warning : plan.warnings) {
    complain("warning: " + warning);
    recorder.record("", Note{warning});
  }
  for (const TrialPlanned& trial : plan.trials) recorder.plan(trial);

  const os::Stream live = arguments.row_seconds && !json ? os::Stream::output : os::Stream::errors;
  Screen screen(live_output(live, json));
  ProgressView view(screen, plan.cards.size(), arguments.row_seconds);
  recorder.record("", RunEnded{supervise(plan.cards, arguments.options.fail_fast, recorder, view)});

  Result result = recorder.history().result();
  result.folder = folder.path().string();
  folder.finish(result_json(result), result_html(result));
  // The report must follow the rows, but need not wait for a stream that nothing reads.
  screen.drain(live == os::Stream::output ? kMaxSeconds : 1);
  show(format_named(json ? "json" : "text").result(result, output_palette()));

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

int repro_command(const std::string& log, const RunArguments& arguments, bool json) {
  const Explanation explanation = explain_log(log);
  const std::vector<Experiment> experiments = experiments_for(explanation);
  std::vector<SuiteChoice> suites;
  for (const Experiment& experiment : experiments) {
    SuiteChoice& suite = suites.emplace_back(SuiteChoice{find_suite(experiment.suite), arguments.options});
    suite.options.settings = experiment.settings;
    // The time is for the suite that looks for the trouble.
    if (&experiment != &experiments.back()) suite.options.duration.reset();
    if (!suite.options.duration) suite.options.duration = experiment.duration;
  }
  os::print(os::Stream::errors, printable(describe_likeliest(explanation)) + ".\n");
  return run_suites(suites, arguments, explanation, json);
}

}  // namespace vramwalk
