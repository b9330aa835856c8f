#include "cli/testing.h"

#include "base/input_error.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/common.h"
#include "cli/stored_runs.h"
#include "os/drivers.h"
#include "os/process.h"
#include "supervisor/discovery.h"
#include "supervisor/selection.h"
#include "supervisor/supervision.h"
#include "supervisor/visibility.h"

namespace vramwalk {
namespace {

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

// Whether a card that is named as cuda:N or hip:N may need its Vulkan driver too.
bool needs_twins(const Request& request, const RunArguments& arguments) {
  const auto wants_full_clock = [](const SuiteChoice& suite) { return parse_suite(suite.source).wants_full_clock; };
  const auto may_be_apu = [](const std::string& name) { return lower_case(name).starts_with("hip:"); };
  return request.second_opinion ||
         (!arguments.options.keeps_api && (std::ranges::any_of(request.suites, wants_full_clock) ||
                                           std::ranges::any_of(arguments.devices, may_be_apu)));
}

std::vector<std::string> backends_to_ask(const RunArguments& arguments, bool with_twins) {
  std::vector<std::string> backends = backends_for(arguments.devices, with_twins);
  if (!arguments.expected_gpus) return backends;
  std::vector<std::string> all = backends_for({}, true);
  for (const std::string& backend : backends) add_once(all, backend);
  return all;
}

// A processor's GPU that is left out beside a card may be the very one that the log names.
std::vector<DeviceInfo> cards_of_crash(const Crash& crash, const std::vector<DeviceInfo>& usual,
                                       const Inventory& inventory, const std::string& host) {
  std::vector<DeviceInfo> all = usual;
  extend(all, filtered(inventory.named_only, [&](const DeviceInfo& gpu) { return is_beside_card(gpu, inventory); }));
  const std::vector<DeviceInfo> named = cards_for(crash.log, all, host);
  return named.size() < all.size() ? named : usual;
}

// The first trial of each device gets what the kernel has logged against it, and follows the log on from there.
void add_earlier_events(PreparedRun& run, const std::vector<DeviceInfo>& devices, const LogLimits& limits) {
  EarlierEvents earlier = read_earlier_events(devices, limits);
  for (const DeviceInfo& device : devices) {
    const auto first =
        std::ranges::find(run.plan.trials, device.id(), [](const TrialPlanned& each) { return each.job.device.id(); });
    if (first != run.plan.trials.end()) first->job.recovery.log_position = earlier.position;
  }
  run.earlier_events = std::move(earlier.by_device);
}

}  // namespace

RunStarted start_of_run(const std::string& suite_name, const RunArguments& arguments) {
  return {kFormat,         kVersion,       current_time(), suite_name, arguments.options.seed,
          os::host_name(), os::platform(), arguments.note};
}

PreparedRun prepare_run(const std::vector<SuiteChoice>& suites, const RunArguments& arguments,
                        const std::optional<Crash>& crash, Deadline deadline) {
  const auto names = transformed(transformed(filtered(suites, std::not_fn(&SuiteChoice::is_optional)), outline_trial),
                                 &TrialPlanned::suite_name);
  const std::vector<Environment> environments = parse_environments(arguments.environments);
  PreparedRun run{start_of_run(joined(names, "+"), arguments), {}, {}};

  os::catch_signals();
  Request request{suites, environments, !arguments.devices.empty(), arguments.second_opinion || crash};
  const Inventory inventory =
      discover(backends_to_ask(arguments, needs_twins(request, arguments)), arguments.options,
               {.involves_overrides = involves_overrides(suites, environments.front()) ||
                                      (crash && crash->framework && os::platform() != Platform::windows)},
               deadline);
  const Event count = count_gpus(arguments.expected_gpus.value_or(0), inventory);
  const bool lacks_gpus = !std::holds_alternative<GpusCounted>(count) || std::get<GpusCounted>(count).is_short();
  Selection selection = os::stop_request() ? Selection{} : select_devices(arguments.devices, inventory, lacks_gpus);
  if (crash) {
    if (arguments.devices.empty())
      selection.devices = cards_of_crash(*crash, selection.devices, inventory, run.start.host);
    request.overrides = overrides_to_test(*crash, selection.devices);
    run.opening.emplace_back(LogExplained{crash->log, framework_support(*crash, selection.devices)});
  }
  run.plan = plan_trials(request, selection.devices, inventory);
  check_all_can_start(run.plan, arguments.options);
  add_earlier_events(run, selection.devices, arguments.log_limits);

  for (const MissingBackend& missing : inventory.missing_backends) run.opening.emplace_back(missing);
  if (arguments.expected_gpus) run.opening.push_back(count);
  for (const std::string& problem : selection.problems) run.opening.emplace_back(Problem{problem});
  for (const std::string& note : inventory.notes) run.opening.emplace_back(Note{note});
  return run;
}

Result carry_out(const PreparedRun& run, const RunArguments& arguments, RunFolder& folder, Screen& screen,
                 Deadline deadline) {
  Recorder recorder(folder);
  recorder.record("", run.start);
  for (const Event& event : run.opening) recorder.record("", event);
  for (const std::string& warning : run.plan.warnings) {
    complain("warning: " + warning);
    recorder.record("", Note{warning});
  }
  for (const TrialPlanned& trial : run.plan.trials) recorder.plan(trial);
  for (const auto& [device, reports] : run.earlier_events) {
    for (const DriverReported& report : reports) recorder.record(device, report);
  }

  ProgressView view(screen, run.plan.cards.size(), arguments.row_seconds);
  recorder.record("", RunEnded{supervise(run.plan.cards, arguments.options.fail_fast, recorder, view, deadline)});
  return finished_result(recorder.history());
}

void store_result(Result& result, RunFolder& folder) {
  result.folder = folder.path().string();
  folder.finish(result_json(result), report_page(result));
  result.has_web_page = !folder.trouble();
}

}  // namespace vramwalk
