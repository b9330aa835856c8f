// The only code that runs in a process with a GPU driver.
#include <exception>

#include "core/wire.h"
#include "device/backends.h"
#include "os/files.h"
#include "os/process.h"
#include "probes/session.h"
#include "supervisor/workers.h"

namespace vramwalk {
namespace {

constexpr int kExitInternalError = 70;

// `device` outlives a failure: freeing it would call into a driver that may never answer again.
void do_job(const Job& job, std::unique_ptr<Device>& device, const EventSink& sink) {
  if (job.suite) {
    device = open_device(job.device, job.options.image, [&](const DeviceInfo& found) { sink(DeviceFound{found}); });
    sink(KernelsLoaded{});
    Job here = job;
    here.device = device->info();
    run_suite(*device, here, parse_suite(*job.suite), sink);
  } else {
    for (const DeviceInfo& info : list_devices(job.device.backend)) sink(DeviceFound{info});
    sink(WorkerFinished{});
  }
}

}  // namespace

void be_worker() {
  // An abort with a launch in flight is put down to the card, so a bug of ours must not end in one.
  std::set_terminate([] { os::exit_at_once(kExitInternalError); });
  const os::ParentLink parent = os::link_to_parent();
  const EventSink sink = [&](const Event& event) {
    parent.messages.write(encode(Record{0, "", event}));
    // A test may freeze the machine, so it starts only once the journal on the disk says so.
    if (!std::holds_alternative<TestStarted>(event)) return;
    while (parent.messages.read_some() == "") {
    }
  };
  const auto job = decode_job(os::read_all(parent.input, 16 * kMaxSuiteBytes));
  if (!job) os::exit_at_once(kExitInternalError);

  std::unique_ptr<Device> device;
  try {
    do_job(*job, device, sink);
  } catch (const BackendUnavailable& error) {
    sink(job->suite ? Event(Problem{error.what()}) : Event(error.missing()));
  } catch (const DeviceFault& fault) {
    sink(DeviceFailed{fault.what(), fault.timed_out()});
  } catch (const std::exception& error) {
    sink(Problem{error.what()});
  }
  os::exit_at_once(0);
}

}  // namespace vramwalk
