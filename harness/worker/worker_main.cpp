// The only code that runs in a process with a GPU driver.
#include "worker/worker_main.h"

#include <exception>
#include <mutex>

#include "device/backends.h"
#include "device/wddm.h"
#include "model/coverage.h"
#include "os/files.h"
#include "os/numa.h"
#include "os/process.h"
#include "probes/memory/rig/host_margin.h"
#include "store/record_json.h"
#include "telemetry/monitor.h"
#include "telemetry/nvml_listing.h"
#include "worker/memory_twin.h"
#include "worker/progress_waiter.h"
#include "worker/session.h"

namespace vramwalk {
namespace {

constexpr int kExitInternalError = 70;

// Less than the supervisor gives a worker to stop.
constexpr std::chrono::milliseconds kStopPatience{1500};

void list_backend(const Job& job, const EventSink& sink) {
  // A passive check opens no card, and CUDA's start can take longer than all the rest of it.
  std::vector<DeviceInfo> devices;
  if (job.device.backend == "cuda" && job.options.load == LoadPolicy::never) devices = list_through_nvml();
  if (devices.empty()) devices = list_devices(job.device.backend, job.options);
  for (const DeviceInfo& info : devices) {
    sink(DeviceFound{info});
    if (job.telemetry_only) Monitor({info}, sink).finish();
  }
  sink(WorkerFinished{});
}

// The second card of a pair is watched like the first.
void watch_peer(std::optional<Monitor>& monitor, const Job& job, const EventSink& sink) {
  monitor.emplace(Job{.device = job.peers.front(), .options = job.options, .recovery = job.recovery},
                  [&sink](const Event& event) {
                    PeerRead read;
                    if (const auto* sensors = std::get_if<SensorsRead>(&event)) read.sensors = sensors->sensors;
                    if (const auto* health = std::get_if<HealthRead>(&event)) read.health = *health;
                    if (const auto* report = std::get_if<DriverReported>(&event)) read.report = *report;
                    sink(is_telemetry(event) ? read : event);
                  });
  std::ignore = monitor->await_first_reading();
}

class DriverHung : public std::runtime_error {
 public:
  DriverHung() : std::runtime_error("its driver does not answer when asked for its health") {}
};

// Before the card is opened, which alone would take hundreds of MiB from a job.
std::optional<PassiveReason> reason_not_to_open(const Job& job, const Monitor& monitor) {
  if (!job.options.is_health_check()) return std::nullopt;
  if (!monitor.await_first_reading()) throw DriverHung();
  monitor.await_end_of_slowdown();
  if (job.options.load == LoadPolicy::never) return PassiveReason::asked;
  return monitor.is_in_use() ? std::optional(PassiveReason::busy) : std::nullopt;
}

// For a card whose telemetry shows no programs.
bool is_partly_taken(Device& device) {
  const DeviceInfo& info = device.info();
  return info.kind == MemoryKind::discrete && ratio(device.free_bytes(), info.memory_bytes) < kLeastFreeShare;
}

void end_passively(PassiveReason reason, const EventSink& sink) {
  sink(CheckedPassively{reason});
  sink(WorkerFinished{});
}

// `devices` outlive a failure: freeing them would call into a driver that may never answer again.
void test_device(Job job, std::vector<std::unique_ptr<Device>>& devices, const Monitor& monitor,
                 const std::optional<Monitor>& of_peer, const EventSink& sink) {
  if (const auto reason = reason_not_to_open(job, monitor)) {
    end_passively(*reason, sink);
    return;
  }
  if (job.recovery.follows_reset) sink(OthersMeasured{await_recovery(job.device)});
  devices.push_back(open_device(job.device, job.options, [&](const DeviceInfo& found) { sink(DeviceFound{found}); }));
  if (job.options.load == LoadPolicy::if_idle && is_partly_taken(*devices.front())) {
    end_passively(PassiveReason::busy, sink);
    return;
  }
  for (const DeviceInfo& peer : job.peers) devices.push_back(open_device(peer, job.options, [](const DeviceInfo&) {}));
  sink(KernelsLoaded{});
  job.device = devices.front()->info();
  if (!monitor.await_first_reading())
    sink(Note{"The card's counters could not be read before the tests began, so the first errors may be missed"});
  const Suite suite = parse_suite(job.suite.value_or(SuiteSource{}));
  HostMargin margin(job.device);
  ProgressEmitter emitter(sink, [&]() -> std::optional<std::string> {
    if (auto shortage = margin.shortage()) return shortage;
    if (!of_peer) return monitor.overheating();
    if (const auto reason = monitor.overheating()) return job.device.id() + " is too hot: " + *reason;
    if (const auto reason = of_peer->overheating()) return job.peers.front().id() + " is too hot: " + *reason;
    return std::nullopt;
  });
  Random random(0);
  devices.push_back(open_memory_twin(job, {*devices.front(), emitter, random}, monitor));
  run_tests({*devices.front(), emitter, random, std::span(devices).subspan(1, job.peers.size())},
            plan_tests(suite, job.options), job, suite, devices.back().get());
}

}  // namespace

void worker_main() {
  // An abort with a launch in flight is put down to the card, so a bug of ours must not end in one.
  std::set_terminate([] { os::exit_at_once(kExitInternalError); });
  os::avoid_gpu_numa_nodes();
  const os::ParentLink parent = os::link_to_parent();
  std::mutex sending;  // the monitor has a thread of its own
  ProgressWaiter progress;
  const EventSink sink = [&](const Event& event) {
    {
      const std::scoped_lock lock(sending);
      parent.messages.write(encode(Record{0, "", event}));
    }
    progress.hear(event);
    // A test may freeze the machine, so it starts only once the journal on the disk says so.
    if (!std::holds_alternative<TestStarted>(event)) return;
    while (parent.acknowledgements.read_some() == "") {
    }
  };
  const auto job = decode_job(os::read_all(parent.input, 16 * kMaxSuiteBytes));
  if (!job) os::exit_at_once(kExitInternalError);

  std::vector<std::unique_ptr<Device>> devices;
  std::optional<Monitor> monitor;
  std::optional<Monitor> of_peer;
  const auto read_counters = [&] {
    if (monitor) monitor->finish();
    if (of_peer) of_peer->finish();
  };
  try {
    if (job->suite) monitor.emplace(*job, sink);
    if (!job->peers.empty()) watch_peer(of_peer, *job, sink);
    os::on_stop_request([&] {
      // A user who sees the card hang presses Ctrl-C before the deadline, and that must not be a pass.
      if (job->suite && job->options.until_stopped && progress.await(kStopPatience)) sink(StopConfirmed{});
      read_counters();
    });
    if (!monitor) {
      list_backend(*job, sink);
    } else if (!job->telemetry_only) {
      test_device(*job, devices, *monitor, of_peer, sink);
    }
  } catch (const BackendUnavailable& error) {
    sink(job->suite ? Event(Problem{error.what()}) : Event(error.missing()));
  } catch (const KernelsRefused& refusal) {
    sink(Problem{refusal.what()});
  } catch (const DriverHung& hang) {
    sink(Problem{hang.what(), true, true});
  } catch (const DeviceFault& fault) {
    sink(DeviceFailed{fault.what(), fault.kind() == DeviceFault::Kind::hang, fault.kind() == DeviceFault::Kind::ecc});
  } catch (const std::exception& error) {
    sink(Problem{error.what(), true});
  }
  read_counters();
  os::exit_at_once(0);
}

}  // namespace vramwalk
