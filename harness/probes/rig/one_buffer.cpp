#include "probes/rig/one_buffer.h"

#include <numeric>

#include "os/host_memory.h"
#include "probes/rig/speeds.h"

namespace vramwalk {
namespace {

// What a program that reads such a buffer again and again would see.
double cached_gbps(Bench& bench, Range range) {
  constexpr int kReads = 3;
  double best = 0;
  for (int read = 0; read < kReads; ++read) {
    double seconds = 0;
    u64 bytes = 0;
    for (const Range& piece : bench.arena().pieces(range, bench.strides().launch_bytes)) {
      seconds += bench.launcher().run({.action = Action::checksum, .range = piece, .from_dram = false}).seconds;
      bytes += piece.size();
    }
    best = std::max(best, gbps_of(bytes, seconds));
  }
  return best;
}

double overall_gbps(const std::vector<SpeedBin>& bins) {
  double seconds = 0;
  u64 bytes = 0;
  for (const SpeedBin& bin : bins) {
    seconds += static_cast<double>(bin.range.size()) / (bin.gbps * 1e9);
    bytes += bin.range.size();
  }
  return gbps_of(bytes, seconds);
}

}  // namespace

u64 find_largest_buffer(Bench& bench) {
  constexpr u64 kPrecision = 2 * kMiB;
  u64 refused = bench.arena_bytes();
  if (bench.hold_one_buffer(refused)) return refused;
  u64 granted = 0;
  while (refused - granted > kPrecision) {
    const u64 middle = std::max(granted + kPrecision, round_down(std::midpoint(granted, refused), kPrecision));
    (bench.hold_one_buffer(middle) ? granted : refused) = middle;
  }
  if (granted == 0) throw std::runtime_error("another program took memory that was being tested");
  if (bench.info().backend == "hip" && refused > os::host_total_bytes() && granted <= os::host_total_bytes())
    bench.reporter().emit(
        Note{"HIP grants no buffer that is larger than the host's RAM, so the largest size is not the card's limit"});
  return granted;
}

void try_size(Bench& bench, SizeTried tried, const std::function<void(Range)>& more) {
  SizeStep& step = tried.step;
  if (!bench.hold_one_buffer(step.bytes)) {
    bench.report_problem("a buffer of " + format_bytes(step.bytes) + " was refused, though a larger one was not");
    return;
  }
  const Range range = bench.range().clipped_to({0, step.bytes});
  if (bench.arena().stretches(range).empty()) return;
  step.in_cache = step.bytes <= bench.info().cache_bytes;
  bench.reporter().emit(tried);

  // A slow part is judged bin by bin: in the rate of a whole buffer, a cliff of 7 to 1 is a mere dip.
  const u64 reports_before = bench.reporter().error_reports();
  const std::vector<SpeedBin> bins = measure_speeds(bench, range);
  step.gbps = step.in_cache ? cached_gbps(bench, range) : overall_gbps(bins);
  step.outcome = std::ranges::any_of(bins, &SpeedBin::slow) ? SizeOutcome::slow : SizeOutcome::right;
  more(range);
  if (bench.reporter().error_reports() != reports_before) step.outcome = SizeOutcome::failed;
  bench.reporter().emit(tried);
}

}  // namespace vramwalk
