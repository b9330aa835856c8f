#include "worker/memory_twin.h"

#include "device/backends.h"
#include "model/full_clock.h"
#include "probes/memory/rig/counter_buffer.h"

namespace vramwalk {
namespace {

// Keeps the card busy through CUDA until its sensors show what that does to the memory's clock. A card may pass through
// its full clock as it wakes, so that needs two readings.
bool is_clock_held(ProbeContext& context, const Monitor& monitor) {
  constexpr int kMostReadings = 4;
  constexpr double kMostSeconds = 4;
  const DeviceInfo& info = context.info();
  std::optional<Monitor::Reading> reading = monitor.latest();
  if (!reading || !reading->sensors.memory_mhz) return is_named_geforce(info);
  if (!is_consumer_card(info, reading->health)) return false;

  CounterBuffer counters = CounterBuffer::as_first_work(context.device());
  const u64 first = reading->number;
  int at_full_clock = 0;
  for (const Stopwatch watch; reading->number < first + kMostReadings && watch.seconds() < kMostSeconds;) {
    context.emitter().in_flight({}, [&] { counters.warm_up(); });
    const Monitor::Reading latest = monitor.latest().value_or(*reading);
    if (std::exchange(*reading, latest).number == latest.number) continue;
    const MemoryClock clock = memory_clock_of(info, latest.health, latest.sensors);
    if (clock == MemoryClock::held) return true;
    if (clock == MemoryClock::full && ++at_full_clock == 2) return false;
  }
  return is_named_geforce(info);
}

}  // namespace

std::unique_ptr<Device> open_memory_twin(const Job& job, ProbeContext context, const Monitor& monitor) {
  if (!job.memory_twin) return nullptr;
  if (!job.recovery.uses_twin && job.device.kind == MemoryKind::discrete && !is_clock_held(context, monitor))
    return nullptr;
  try {
    auto twin = open_device(*job.memory_twin, job.options, [](const DeviceInfo&) {});
    CounterBuffer::as_first_work(*twin);
    // Without the desktop's layers, this process may number the devices in another way.
    DeviceInfo found = twin->info();
    found.ordinal = job.memory_twin->ordinal;
    context.emitter().emit(TwinOpened{found});
    return twin;
  } catch (const DeviceFault&) {
    throw;
  } catch (const std::runtime_error& error) {
    // An earlier worker's offsets would mean nothing through the other API.
    if (job.recovery.uses_twin) throw;
    context.emitter().emit(Note{fmt::format("The memory could not be tested through Vulkan: {}", error.what())});
    return nullptr;
  }
}

}  // namespace vramwalk
