#include "analysis/run_history.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "core/version.h"
#include "os/process.h"
#include "probes/catalogue.h"
#include "report/json.h"
#include "report/progress.h"
#include "supervisor/condenser.h"
#include "supervisor/discovery.h"
#include "supervisor/run_folder.h"
#include "supervisor/selection.h"
#include "supervisor/workers.h"

namespace vramwalk {
namespace {

ProgressView::Screen progress_screen(bool json) {
  ProgressView::Screen screen{[](std::string_view text) { os::print(os::Stream::errors, text); }, nullptr};
  if (is_capable_terminal(os::Stream::errors) && (json || os::is_terminal(os::Stream::output))) {
    screen.columns = [] { return os::terminal_columns(os::Stream::errors); };
  }
  return screen;
}

RunStarted describe_run(const SuiteSource& source, const Suite& suite, const RunOptions& options) {
  RunStarted run{kFormatVersion, kVersion, os::current_time(), suite.name, source, {}, options};
  for (const PlannedTest& test : plan_tests(suite, options.only_tests)) run.tests.push_back(test.name);
  return run;
}

// The history sees exactly what the journal is given, so `report` tells the same later.
class Recorder {
 public:
  explicit Recorder(RunFolder& folder) : folder_(folder) {}

  void record(const std::string& device, const Event& event) {
    const Record entry{now(), device, event};
    folder_.append(entry);
    history_.add(entry);
  }

  [[nodiscard]] double now() const { return clock_.seconds(); }
  [[nodiscard]] const RunHistory& history() const { return history_; }
  RunFolder& folder() { return folder_; }

 private:
  RunFolder& folder_;
  RunHistory history_;
  Stopwatch clock_;
};

// Returns what cut the run short, if anything did.
std::string supervise(const std::vector<Job>& jobs, bool fail_fast, Recorder& recorder, ProgressView& view) {
  std::vector<Condenser> condensers;
  condensers.reserve(jobs.size());
  for (const Job& job : jobs) {
    condensers.emplace_back([&recorder, id = job.device.id()](const Event& event) { recorder.record(id, event); });
  }
  bool cut_short = false;
  Overseer overseer;
  overseer.on_event = [&](size_t job, const Event& event) {
    condensers[job].add(event, recorder.now());
    view.add(job, event, recorder.now());
    if (std::holds_alternative<TestStarted>(event)) recorder.folder().sync();
    const auto* const end = std::get_if<WorkerEnded>(&event);
    cut_short = cut_short || (end != nullptr && end->ending == Ending::stopped);
  };
  overseer.keep_going = [&] {
    for (Condenser& condenser : condensers) condenser.tick(recorder.now());
    recorder.folder().sync_if_due();
    view.tick(recorder.now());
    return !os::stop_request() && !(fail_fast && recorder.history().has_failed());
  };
  overseer.successor = [&](size_t index) -> std::optional<Job> {
    const auto recovery = recorder.history().recovery_for(jobs[index].device.id());
    if (!recovery) return std::nullopt;
    overseer.on_event(index, WorkerRestarted{*recovery});
    recorder.folder().sync();
    Job job = jobs[index];
    job.recovery = *recovery;
    return job;
  };
  run_workers(jobs, overseer);
  view.clear();
  return os::stop_request().value_or(cut_short ? "--fail-fast" : "");
}

}  // namespace

int run_command(const RunArguments& arguments, bool json) {
  const SuiteSource source = find_suite(arguments.suite);
  const Suite suite = parse_suite(source);
  const RunStarted run = describe_run(source, suite, arguments.options);
  os::catch_signals();
  const Inventory inventory = discover(backends_for(arguments.devices), run.options);
  const Selection selection = os::stop_request() ? Selection{} : select_devices(arguments.devices, inventory);
  const std::vector<Job> jobs = make_jobs(selection.devices, run.suite, run.options);

  // Only now, so that bad input leaves nothing behind.
  RunFolder folder(arguments.out);
  Recorder recorder(folder);
  recorder.record("", run);
  for (const MissingBackend& missing : inventory.missing_backends) recorder.record("", missing);
  for (const std::string& problem : selection.problems) recorder.record("", Problem{problem});
  for (const DeviceInfo& device : selection.devices) recorder.record(device.id(), DeviceFound{device});

  ProgressView view(progress_screen(json), selection.devices, duration_of(suite, run.options));
  recorder.record("", RunEnded{supervise(jobs, run.options.fail_fast, recorder, view)});

  const Result result = recorder.history().result();
  folder.finish(result_json(result, folder.path().string()));
  show_result(result, folder.path().string(), json);
  if (const auto& trouble = folder.trouble())
    complain(*trouble + "; the report above is whole, but the stored run is not");
  return exit_code_of(result.verdict);
}

}  // namespace vramwalk
