#include "mock_kfd/engines/aql.h"

#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa_ext_amd.h>

#include <cstddef>

#include "mock_kfd/shader/dispatch.h"

namespace vramwalk::mock_kfd {
namespace {

std::atomic<i64>& value_of(Bus& bus, hsa_signal_t signal) {
  return bus.shared<i64>(signal.handle + offsetof(amd_signal_t, value));
}

// A signal without a mailbox is polled, and wakes nobody.
void add_to_signal(Engine& engine, hsa_signal_t handle, i64 amount) {
  const auto& signal = engine.bus().at<amd_signal_t>(handle.handle);
  // The host may destroy the signal as soon as its value changes.
  const bool has_event = signal.event_mailbox_ptr != 0;
  const u32 event = signal.event_id;
  value_of(engine.bus(), handle) += amount;
  if (has_event) engine.card().events.set(event);
}

void dispatch_or_trap(Engine& engine, u64 packet, u64 queue) {
  try {
    dispatch_kernel(engine.card(), engine.bus(), packet, queue);
  } catch (const IllegalInstruction& illegal) {
    // First, since the runtime aborts when it hears of it.
    complain(illegal.what);
    // As the runtime's trap handler does.
    constexpr i64 kIllegalInstructionCode = 0x40000000;
    add_to_signal(engine, engine.bus().at<amd_queue_t>(queue).queue_inactive_signal, kIllegalInstructionCode);
    throw Halt{};
  }
}

// The two kinds of barrier have one layout.
bool is_barrier_open(Bus& bus, const hsa_barrier_and_packet_t& barrier, bool needs_all) {
  bool any_pending = false;
  bool any_done = false;
  for (const hsa_signal_t signal : barrier.dep_signal) {
    if (signal.handle != 0) (value_of(bus, signal) == 0 ? any_done : any_pending) = true;
  }
  return !any_pending || (any_done && !needs_all);
}

bool is_barrier_open(Bus& bus, const hsa_amd_barrier_value_packet_t& barrier) {
  if (barrier.signal.handle == 0) return true;
  const i64 value = value_of(bus, barrier.signal) & barrier.mask;
  switch (barrier.cond) {
    case HSA_SIGNAL_CONDITION_EQ: return value == barrier.value;
    case HSA_SIGNAL_CONDITION_NE: return value != barrier.value;
    case HSA_SIGNAL_CONDITION_LT: return value < barrier.value;
    default: return value >= barrier.value;
  }
}

// Any other packet is a kernel, or PM4 for caches, of which there are none.
bool may_start(Bus& bus, u64 packet, u8 type) {
  if (type == HSA_PACKET_TYPE_BARRIER_AND || type == HSA_PACKET_TYPE_BARRIER_OR)
    return is_barrier_open(bus, bus.at<hsa_barrier_and_packet_t>(packet), type == HSA_PACKET_TYPE_BARRIER_AND);
  if (type != HSA_PACKET_TYPE_VENDOR_SPECIFIC) return true;
  const auto& barrier = bus.at<hsa_amd_barrier_value_packet_t>(packet);
  return barrier.header.AmdFormat != HSA_AMD_PACKET_TYPE_BARRIER_VALUE || is_barrier_open(bus, barrier);
}

}  // namespace

void serve_aql_packet(Engine& engine) {
  Bus& bus = engine.bus();
  Clock& clock = engine.card().clock;
  const u64 queue_address = engine.queue().read_pointer_address - offsetof(amd_queue_t, read_dispatch_id);
  const auto& queue = bus.at<amd_queue_t>(queue_address);
  auto& read_index = bus.shared<u64>(engine.queue().read_pointer_address);
  const u64 packet =
      engine.queue().ring_base_address + (read_index % queue.hsa_queue.size * sizeof(hsa_kernel_dispatch_packet_t));
  auto& header = bus.shared<u16>(packet);
  const auto type = [&] { return static_cast<u8>(header); };
  engine.await([&] {
    return bus.shared<u64>(engine.queue().write_pointer_address) > read_index && type() != HSA_PACKET_TYPE_INVALID &&
           may_start(bus, packet, type());
  });

  const u64 start = clock.ticks();
  if (type() == HSA_PACKET_TYPE_KERNEL_DISPATCH) dispatch_or_trap(engine, packet, queue_address);
  clock.pass_packet(bus.take_traffic());

  // Every kind of packet ends with this signal.
  const hsa_signal_t completion = bus.at<hsa_kernel_dispatch_packet_t>(packet).completion_signal;
  header = HSA_PACKET_TYPE_INVALID;
  ++read_index;
  if (completion.handle == 0) return;
  if ((queue.queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) != 0) {
    auto& signal = bus.at<amd_signal_t>(completion.handle);
    signal.start_ts = start;
    signal.end_ts = clock.ticks();
  }
  add_to_signal(engine, completion, -1);
}

}  // namespace vramwalk::mock_kfd
