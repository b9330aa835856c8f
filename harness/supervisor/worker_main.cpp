// The only code that runs in a process with a GPU driver.
#include <exception>
#include <mutex>

#include "core/wire.h"
#include "device/backends.h"
#include "os/files.h"
#include "os/process.h"
#include "probes/session.h"
#include "supervisor/workers.h"
#include "telemetry/monitor.h"

namespace vramwalk {
namespace {

constexpr int kExitInternalError = 70;

void list_backend(const Job& job, const EventSink& sink) {
  for (const DeviceInfo& info : list_devices(job.device.backend)) {
    sink(DeviceFound{info});
    if (job.examines) Monitor({info}, sink).finish();
  }
  sink(WorkerFinished{});
}

// `device` outlives a failure: freeing it would call into a driver that may never answer again.
void test_device(Job job, std::unique_ptr<Device>& device, const Monitor& monitor, const EventSink& sink) {
  device = open_device(job.device, job.options.image, [&](const DeviceInfo& found) { sink(DeviceFound{found}); });
  sink(KernelsLoaded{});
  job.device = device->info();
  if (!monitor.await_first_reading())
    sink(Note{"The card's counters could not be read before the tests began, so the first errors may be missed"});
  run_suite(*device, job, parse_suite(job.suite.value_or(SuiteSource{})), sink, [&] { return monitor.overheating(); });
}

}  // namespace

void be_worker() {
  // An abort with a launch in flight is put down to the card, so a bug of ours must not end in one.
  std::set_terminate([] { os::exit_at_once(kExitInternalError); });
  const os::ParentLink parent = os::link_to_parent();
  std::mutex speaking;  // the monitor has a thread of its own
  const EventSink sink = [&](const Event& event) {
    {
      const std::scoped_lock lock(speaking);
      parent.messages.write(encode(Record{0, "", event}));
    }
    // A test may freeze the machine, so it starts only once the journal on the disk says so.
    if (!std::holds_alternative<TestStarted>(event)) return;
    while (parent.messages.read_some() == "") {
    }
  };
  const auto job = decode_job(os::read_all(parent.input, 16 * kMaxSuiteBytes));
  if (!job) os::exit_at_once(kExitInternalError);

  std::unique_ptr<Device> device;
  std::optional<Monitor> monitor;
  const auto read_counters = [&] {
    if (monitor) monitor->finish();
  };
  try {
    if (job->suite) monitor.emplace(*job, sink);
    os::on_stop_request(read_counters);
    if (!monitor) {
      list_backend(*job, sink);
    } else if (!job->examines) {
      test_device(*job, device, *monitor, sink);
    }
  } catch (const BackendUnavailable& error) {
    sink(job->suite ? Event(Problem{error.what()}) : Event(error.missing()));
  } catch (const KernelsRefused& refusal) {
    sink(Problem{refusal.what()});
  } catch (const DeviceFault& fault) {
    sink(DeviceFailed{fault.what(), fault.kind() == DeviceFault::Kind::hang, fault.kind() == DeviceFault::Kind::ecc});
  } catch (const std::exception& error) {
    sink(Problem{error.what(), true});
  }
  read_counters();
  os::exit_at_once(0);
}

}  // namespace vramwalk
