#include "probes/links/link_buffer.h"

#include "probes/memory/rig/budget.h"

namespace vramwalk {
namespace {

// Nothing where `device` is not one of a pair.
std::string partner_of(const Device& device, ProbeContext& context) {
  if (context.peers().empty()) return "";
  return (&device == &context.device() ? context.peers().front()->info() : context.info()).id();
}

}  // namespace

u64 LinkBuffer::size_for(const DeviceInfo& device, u64 wanted) {
  const u64 share = std::max(device.memory_bytes / 64, kMiB);
  return round_up(std::min({wanted, share, plan_launch_sizes(device, kMaxSize).launch_bytes}), kGranuleBytes);
}

LinkBuffer::LinkBuffer(Device& device, ProbeContext& context, u64 bytes)
    : emitter_(context.emitter()),
      partner_(partner_of(device, context)),
      counters_(device),
      buffer_(device.allocate(bytes)) {
  if (!buffer_) {
    throw NoRoom(fmt::format("{} has not even {} free; close the programs that use it", device.info().id(),
                             format_bytes(bytes)));
  }
  const auto run = [this, &device, bytes](const Command& command) {
    double seconds = 0;
    emitter_.set_idle_card("");
    emitter_.in_flight({}, [&] { seconds = device.run({&command, 1}).front(); });
    emitter_.count_traffic(bytes, seconds);
    return seconds;
  };
  const auto in_own_buffer = [this](const Step& step) {
    emitter_.set_idle_card(partner_);
    return launch(step, [this](u64 offset) { return buffer_.at(offset); });
  };
  end_ = {&device, buffer_.at(0), {0, bytes}, in_own_buffer, run};
  emitter_.set_idle_card(partner_);
  emitter_.heartbeat();
  counters_.warm_up();
  prove_kernels(random_pattern(context.random()));
}

double LinkBuffer::copy(Place to, Place from) {
  const Step step{.action = Action::copy, .range = end_.range, .source = end_.range.end};
  emitter_.set_idle_card("");
  return launch(step, [&](u64 offset) { return offset == step.source ? from : to; }).seconds;
}

// The counts cross the host link, which may be the very one that is bad. Every step here can be repeated.
Outcome LinkBuffer::launch(const Step& step, const CounterBuffer::PlaceOf& place_of) {
  constexpr int kMostTries = 8;
  for (int tries = 1;; ++tries) {
    CounterBuffer::Batch batch;
    emitter_.in_flight({}, [&] { batch = counters_.submit({&step, 1}, {}, place_of)(); });
    if (batch.failure) std::rethrow_exception(batch.failure);
    const Outcome& outcome = batch.outcomes.front();
    emitter_.count_traffic(step.moved_bytes(), outcome.seconds);
    if (batch.why_unproved.empty() && (outcome.clean || !outcome.errors.empty())) return outcome;
    had_damaged_counts_ = true;
    if (tries < kMostTries) continue;
    throw Unproved(batch.why_unproved.empty() ? "the check kernel reports errors that the host cannot confirm"
                                              : batch.why_unproved);
  }
}

void LinkBuffer::prove_kernels(const Pattern& pattern) const {
  const Range window{0, kGranuleBytes};
  if (end_.launch({Action::fill_and_sum, window, pattern}).checksum != checksum_of(pattern, window))
    throw Unproved("the self-check failed: the device computes another pattern than the host");
  end_.launch({Action::fill, window, flipped(pattern, 1)});
  if (end_.launch({Action::check, window, pattern}).clean)
    throw Unproved("the self-check failed: the check kernel missed wrong data");
}

}  // namespace vramwalk
