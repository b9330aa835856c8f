#include "probes/memory/rig/one_buffer.h"

#include <numeric>

#include "os/host_memory.h"
#include "probes/memory/rig/reallocation.h"
#include "probes/memory/rig/speeds.h"

namespace vramwalk {
namespace {

// What a program that reads such a buffer again and again would see.
double cached_gbps(MemoryContext& context, Range range) {
  constexpr int kReads = 3;
  double best = 0;
  for (int read = 0; read < kReads; ++read) {
    double seconds = 0;
    u64 bytes = 0;
    for (const Range& piece : context.pieces(range)) {
      seconds += context.launcher().run({.action = Action::checksum, .range = piece, .from_dram = false}).seconds;
      bytes += piece.size();
    }
    best = std::max(best, gbps_of(bytes, seconds));
  }
  return best;
}

double overall_gbps(const std::vector<SpeedBin>& bins) {
  const auto seconds_of = [](const SpeedBin& bin) { return static_cast<double>(bin.range.size()) / (bin.gbps * 1e9); };
  return gbps_of(total_bytes(transformed(bins, &SpeedBin::range)), sum_of(bins, seconds_of));
}

}  // namespace

u64 find_largest_buffer(MemoryContext& context) {
  u64 refused = context.arena_bytes();
  if (hold_one_buffer(context, refused)) return refused;
  u64 granted = 0;
  while (refused - granted > kDriverPageBytes) {
    const u64 middle =
        std::max(granted + kDriverPageBytes, round_down(std::midpoint(granted, refused), kDriverPageBytes));
    (hold_one_buffer(context, middle) ? granted : refused) = middle;
  }
  if (granted == 0) throw std::runtime_error(kMemoryTaken);
  // So near the arena's size, it is free memory that has run out, and the next request may find a page less.
  if (is_nearly_whole(context, granted)) granted -= std::min(context.budget().sliver_bytes, granted - kDriverPageBytes);
  if (context.info().backend == "hip" && refused > os::host_total_bytes() && granted <= os::host_total_bytes())
    context.emitter().emit(
        Note{"HIP grants no buffer that is larger than the host's RAM, so the largest size is not the card's limit"});
  return granted;
}

void try_size(MemoryContext& context, SizeTried tried, const std::function<void(Range)>& more) {
  SizeStep& step = tried.step;
  if (!hold_one_buffer(context, step.bytes)) {
    context.emitter().report_problem("a buffer of " + format_bytes(step.bytes) +
                                     " was refused, though a larger one was not");
    return;
  }
  const Range range = context.range().clipped_to({0, step.bytes});
  if (context.arena().stretches(range).empty()) return;
  step.in_cache = step.bytes <= context.info().cache_bytes;
  context.emitter().emit(tried);

  // A slow part is judged bin by bin: in the rate of a whole buffer, a cliff of 7 to 1 is a mere dip.
  const u64 reports_before = context.emitter().error_reports();
  const std::vector<SpeedBin> bins = measure_speeds(context, range);
  step.gbps = step.in_cache ? cached_gbps(context, range) : overall_gbps(bins);
  // A buffer that fits in the cache is read in microseconds, in which allocations differ on a healthy card too.
  step.outcome = !step.in_cache && std::ranges::any_of(bins, &SpeedBin::slow) ? SizeOutcome::slow : SizeOutcome::right;
  more(range);
  if (context.emitter().error_reports() != reports_before) step.outcome = SizeOutcome::failed;
  context.emitter().emit(tried);
}

}  // namespace vramwalk
