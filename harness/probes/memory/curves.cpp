// Bandwidth and latency against the size of a buffer, and latency against stride.
#include "probes/memory/rig/curves.h"

#include "probes/catalogue.h"
#include "probes/memory/rig/reallocation.h"
#include "probes/memory/rig/speeds.h"

namespace vramwalk {
namespace {

// Each goes over all points, so that a slow moment does not spoil every reading of one.
constexpr int kRounds = 5;

// The least of some times, and by what share the next is longer.
std::pair<double, std::optional<double>> best_of(std::vector<double> times) {
  // A late time stamp can leave a short launch no time at all.
  std::erase_if(times, [](double time) { return !(time > 0); });
  std::ranges::sort(times);
  if (times.size() < 2) return {times.empty() ? 0 : times.front(), std::nullopt};
  return {times[0], (times[1] / times[0]) - 1};
}

// The widest strides need one large allocation. Returns the longest part of it that can be tested, if any.
Range hold_wide_buffer(MemoryContext& context) {
  constexpr u64 kWidest = 33 * kGiB;
  u64 bytes = std::min({context.arena_bytes(), kWidest, context.info().launch_limit_bytes});
  while (!hold_one_buffer(context, bytes)) {
    bytes = round_down(bytes - (bytes / 8), kDriverPageBytes);
    if (bytes == 0) throw std::runtime_error(kMemoryTaken);
  }
  const std::vector<Range> parts = context.arena().stretches(context.range().clipped_to({0, bytes}));
  return parts.empty() ? Range{} : std::ranges::max(parts, {}, &Range::size);
}

void measure_curves(MemoryContext& context) {
  // The curves cover too little of the card to say whether its speed is normal.
  context.emitter().emit(SpeedsMeasured{measure_speeds(context, context.range(), random_pattern(context.random()))});
  context.emitter().begin_step("fill");
  const Range buffer = hold_wide_buffer(context);
  if (buffer.empty()) {
    context.emitter().report_problem("the curves need one buffer, and none of the tested range lies within it");
    return;
  }
  Curves curves(context, buffer);
  curves.fill();
  const std::vector<u64> sizes = curves.sizes();
  std::map<u64, std::vector<double>> read_seconds;
  std::map<u64, std::vector<double>> latencies;
  std::map<u64, std::vector<double>> strided_latencies;
  for (int round = 0; round < kRounds; ++round) {
    context.clock().throw_if_out_of_time();
    context.emitter().begin_step("by size");
    for (const u64 bytes : sizes) {
      read_seconds[bytes].push_back(curves.time_reads(bytes));
      latencies[bytes].push_back(curves.latency_at(bytes));
    }
    context.emitter().begin_step("by stride");
    for (const u64 stride : curves.strides()) strided_latencies[stride].push_back(curves.latency_by(stride));
  }

  CurvesMeasured measured;
  for (const u64 bytes : sizes) {
    const auto [seconds, gbps_noise] = best_of(read_seconds[bytes]);
    const auto [latency_ns, latency_noise] = best_of(latencies[bytes]);
    measured.curve.push_back(
        {bytes, gbps_of(curves.bytes_read_at(bytes), seconds), latency_ns, gbps_noise, latency_noise});
  }
  for (const auto& [stride, times] : strided_latencies) measured.strides.push_back({stride, best_of(times).first});
  context.emitter().emit(measured);
  if (!is_whole(measured.curve))
    context.emitter().report_problem("the device's timer gives no times, so the curves have gaps");
  if (sizes.back() < kLeastCacheMultiple * context.info().cache_bytes)
    context.emitter().emit(Note{"Too little memory was tested for the curves to reach well beyond the last cache"});
}

}  // namespace

Probe make_curves(const Settings& /*settings*/) { return {100, measure_curves, 0, {checks::kSpeed}}; }

}  // namespace vramwalk
