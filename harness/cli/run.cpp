// `run` and `repro`.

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

ProgressView::Screen progress_screen(bool json) {
  ProgressView::Screen screen{[](std::string_view text) { os::print(os::Stream::errors, text); }, nullptr};
  if (is_capable_terminal(os::Stream::errors) && (json || os::is_terminal(os::Stream::output)))
    screen.columns = [] { return os::terminal_columns(os::Stream::errors); };
  return screen;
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
                       arguments.options.seed, os::host_name(), os::platform()};

  os::catch_signals();
  const auto awake = os::keep_running();
  const Request request{suites, environments, !arguments.devices.empty(), arguments.second_opinion || log};
  const Inventory inventory = discover(backends_for(arguments.devices, request.second_opinion), arguments.options,
                                       {.involves_overrides = involves_overrides(suites, environments.front())});
  Selection selection = os::stop_request() ? Selection{} : select_devices(arguments.devices, inventory);
  if (log && arguments.devices.empty()) selection.devices = cards_for(*log, selection.devices);
  const Plan plan = plan_trials(request, selection.devices, inventory);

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

  ProgressView view(progress_screen(json), plan.cards.size());
  recorder.record("", RunEnded{supervise(plan.cards, arguments.options.fail_fast, recorder, view)});

  Result result = recorder.history().result();
  result.folder = folder.path().string();
  folder.finish(result_json(result), result_html(result));
  show(format_named(json ? "json" : "text").result(result, output_palette()));

  const auto& trouble = folder.trouble();
  if (trouble) complain(*trouble + "; the report above is whole, but the stored run is not");
  return exit_code_of(trouble && result.verdict == Verdict::pass ? Verdict::incomplete : result.verdict);
}

}  // namespace

int run_command(const RunArguments& arguments, bool json) {
  return run_suites({{find_suite(arguments.suite), arguments.options}}, arguments, std::nullopt, json);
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
