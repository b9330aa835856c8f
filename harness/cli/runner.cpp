#include "cli/runner.h"

#include "cli/common.h"
#include "cli/supervision.h"
#include "core/text.h"
#include "core/version.h"
#include "os/process.h"
#include "report/html/pages.h"
#include "report/json.h"
#include "supervisor/discovery.h"
#include "supervisor/selection.h"
#include "triage/reproduction.h"

namespace vramwalk {
namespace {

ProgressView::Screen progress_screen(bool json) {
  ProgressView::Screen screen{[](std::string_view text) { os::print(os::Stream::errors, text); }, nullptr};
  if (is_capable_terminal(os::Stream::errors) && (json || os::is_terminal(os::Stream::output))) {
    screen.columns = [] { return os::terminal_columns(os::Stream::errors); };
  }
  return screen;
}

bool involves_overrides(const std::vector<SuiteChoice>& suites, const Environment& named) {
  return named != without_overrides(named) || std::ranges::any_of(suites, [](const SuiteChoice& suite) {
           return parse_suite(suite.source).tries_overrides;
         });
}

}  // namespace

int carry_out(const std::vector<SuiteChoice>& suites, const RunArguments& arguments,
              const std::optional<Explanation>& log, bool json) {
  std::vector<std::string> names;
  for (const SuiteChoice& suite : suites) names.push_back(outline_trial(suite).suite_name);
  const std::vector<Environment> environments = parse_environments(arguments.environments);
  const RunStarted run{kFormatVersion,         kVersion,       os::current_time(), joined(names, "+"),
                       arguments.options.seed, os::host_name()};

  os::catch_signals();
  const Request request{suites, environments, !arguments.devices.empty(), arguments.second_opinion || log};
  const Inventory inventory = discover(backends_for(arguments.devices, request.second_opinion), arguments.options,
                                       {.unknown_gpus = involves_overrides(suites, environments.front())});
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

  const Result result = recorder.history().result();
  folder.finish(result_json(result, folder.path().string()), result_html(result));
  show_result(result, folder.path().string(), json);
  const auto& trouble = folder.trouble();
  if (trouble) complain(*trouble + "; the report above is whole, but the stored run is not");
  return exit_code_of(trouble && result.verdict == Verdict::pass ? Verdict::incomplete : result.verdict);
}

}  // namespace vramwalk
