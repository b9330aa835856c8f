#include "probes/memory/rig/cell_tests.h"

#include <bit>

#include "base/statistics.h"
#include "probes/memory/rig/accesses.h"
#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/speeds.h"

namespace vramwalk {
namespace {

u64 window_bytes_of(const MemoryContext& context, const AccessPattern& pattern) {
  // A processor, or a weak GPU on a large shared memory, is slow at scattered access.
  const u64 share = std::min(context.info().memory_bytes / 256, context.info().compute_units * (4 * kMiB));
  const u64 usual = std::clamp(std::bit_floor(share), kMiB / 2, 64 * kMiB);
  return std::min(std::max(usual, 2 * pattern.stride_bytes), context.launch_sizes().scattered_bytes);
}

// A stride as long as its range would be none.
Access access_of(const AccessPattern& pattern, u64 bytes) {
  return {pattern.width, std::min(pattern.stride_bytes, std::bit_floor(bytes / 2))};
}

// A buffer that fits in the cache is timed there, as a program that reads it again and again would see it.
constexpr int kCachedReads = 3;

}  // namespace

std::vector<Range> windows_in(Range range, const std::vector<u64>& boundaries, u64 window_bytes) {
  const u64 bytes = std::min(window_bytes, range.size());
  std::vector<Range> windows;
  const auto add_at = [&](u64 middle) {
    const u64 begin =
        std::clamp(subtract_or_zero(middle, round_down(bytes / 2, kGranuleBytes)), range.begin, range.end - bytes);
    add_once(windows, {begin, begin + bytes});
  };
  add_at(range.begin);
  for (const u64 boundary : boundaries) add_at(boundary);
  add_at(range.end);
  return windows;
}

CellTests::CellTests(MemoryContext& context, std::vector<u64> boundaries)
    : context_(context), boundaries_(std::move(boundaries)) {}

double CellTests::Part::best_gbps() const {
  return std::ranges::max(transformed(seconds, [&](double time) { return gbps_of(bytes, time); }));
}

double CellTests::Part::usual_seconds() const { return median(seconds); }

bool CellTests::covers_known_fault(Range range, const AccessPattern& pattern) const {
  const std::vector<Range> covered =
      pattern.is_streamed() ? std::vector{range} : windows_in(range, boundaries_, window_bytes_of(context_, pattern));
  return std::ranges::any_of(covered, [&](Range part) { return any_overlaps(context_.recovery().avoid, part); });
}

GridCell CellTests::test(u64 bytes, Range range, const AccessPattern& pattern) {
  GridCell cell{bytes, pattern.name, CellStatus::right};
  if (context_.arena().stretches(range).empty()) return {bytes, pattern.name, CellStatus::fault};
  const u64 reports_before = context_.emitter().error_reports();
  if (pattern.order == AccessOrder::ascending) {
    test_ascending(range, cell);
  } else if (pattern.order == AccessOrder::descending) {
    std::vector<Part> parts = test_descending(range, random_pattern(context_.random()));
    time_parts(parts, context_.launch_sizes().launch_bytes, cell);
  } else {
    const u64 window_bytes = window_bytes_of(context_, pattern);
    std::vector<Part> parts = test_windows(range, pattern, window_bytes, cell);
    time_parts(parts, window_bytes, cell);
  }
  if (context_.emitter().error_reports() != reports_before) cell.status = CellStatus::wrong;
  // What has faulted is not touched again, and the rest of the cell has been tested around it.
  return covers_known_fault(range, pattern) ? GridCell{bytes, pattern.name, CellStatus::fault} : cell;
}

// A slow part is judged bin by bin: in the rate of a whole buffer, a cliff of 7 to 1 is a mere dip.
void CellTests::test_ascending(Range range, GridCell& cell) {
  const Pattern data = random_pattern(context_.random());
  const std::vector<SpeedBin> bins = measure_speeds(context_, range, data);
  sweep(context_, {Action::fill, range, flipped(data)});
  sweep(context_, {Action::check, range, flipped(data)});
  const auto timed = filtered(bins, [](const SpeedBin& bin) { return bin.gbps > 0; });
  const u64 bytes = total_bytes(transformed(timed, &SpeedBin::range));
  // A buffer that fits in the cache is read in microseconds, in which allocations differ on a healthy card too.
  if (cell.bytes <= context_.info().cache_bytes) {
    std::vector<double> seconds(kCachedReads);
    for (double& each : seconds)
      each = sweep(context_, {.action = Action::check, .range = range, .pattern = flipped(data), .from_dram = false});
    cell.gbps = gbps_of(total_bytes(context_.pieces(range)), median(seconds));
    return;
  }
  cell.gbps = gbps_of(
      bytes, sum_of(timed, [](const SpeedBin& bin) { return ratio(bin.range.size(), 1'000'000'000) / bin.gbps; }));
  if (std::ranges::any_of(bins, &SpeedBin::slow)) cell.status = CellStatus::slow;
  if (timed.empty() || timed.front().range.size() != context_.launch_sizes().bin_bytes) return;
  cell.slowest_gbps = std::ranges::min(timed, {}, &SpeedBin::gbps).gbps;
  cell.fastest_gbps = std::ranges::max(timed, {}, &SpeedBin::gbps).gbps;
}

std::vector<CellTests::Part> CellTests::test_descending(Range range, const Pattern& data) {
  sweep(context_, {.action = Action::fill, .range = range, .pattern = data, .descending = true});
  sweep(context_, {.action = Action::rewrite, .range = range, .pattern = data, .flip = kAllBits, .descending = true});
  Step check{.action = Action::check, .range = range, .pattern = flipped(data), .descending = true};
  std::vector<double> seconds = timed_sweep(context_, check);
  const u64 launch_bytes = context_.launch_sizes().launch_bytes;
  std::vector<Part> parts;
  for (const Range& piece : context_.pieces(range)) {
    // A short piece at the end is timed with its neighbour's end, so that it is as long as the others.
    const bool is_widened = piece.end == range.end && piece.size() < launch_bytes && range.size() > launch_bytes;
    check.range = is_widened ? Range{range.end - launch_bytes, range.end} : piece;
    const auto read = [this, check](bool from_dram) {
      Step again = check;
      again.from_dram = from_dram;
      return sweep(context_, again);
    };
    parts.push_back(
        {check.range, total_bytes(context_.pieces(check.range)), {is_widened ? read(true) : seconds.back()}, read});
    seconds.pop_back();
  }
  return parts;
}

std::vector<CellTests::Part> CellTests::test_windows(Range range, const AccessPattern& pattern, u64 window_bytes,
                                                     GridCell& cell) {
  // All windows get the same data, since they may overlap, and are read again later.
  const Pattern data = random_pattern(context_.random());
  std::vector<Part> parts;
  for (const Range& window : windows_in(range, boundaries_, window_bytes)) {
    // One launch spans the boundary.
    const std::vector<Range> pieces = context_.arena().stretches(window);
    if (pieces.empty()) continue;
    const Access access = access_of(pattern, window.size());
    // Only once, since a kernel that is right at the start and wrong further on is what the walk looks for.
    if (proved_.insert(pattern.name).second) prove_access_kernels(context_, access, pieces.front());
    const auto test = std::make_shared<AccessTest>(context_, access, window, pieces);
    const auto read = [test, &cell](bool from_dram) {
      const double seconds = test->read(from_dram);
      if (test->has_misread()) cell.status = CellStatus::wrong;
      return seconds;
    };
    test->write(data);
    const double first = read(true);
    test->write(flipped(data));
    const double second = read(true);
    // A window in several pieces takes several launches, so its time cannot be held against the others'.
    parts.push_back({pieces.size() == 1 ? window : Range{}, total_bytes(pieces), {first, second}, read});
  }
  return parts;
}

// A part that is behind the best so far is timed again, since it may have met a slow moment.
void CellTests::time_parts(std::vector<Part>& parts, u64 usual_bytes, GridCell& cell) {
  constexpr size_t kMostRetimings = 5;
  constexpr double kNearlyAsFast = 0.75;
  const bool is_cached = cell.bytes <= context_.info().cache_bytes;
  double& standard = best_gbps_[cell.pattern];
  std::vector<Part*> alike;
  for (Part& part : parts) {
    if (is_cached) part.seconds.clear();
    for (int round = 0; is_cached && round < kCachedReads; ++round) part.read_again(false);
    if (!is_cached && part.range.size() == usual_bytes) alike.push_back(&part);
  }
  if (!alike.empty()) {
    Part& fastest = **std::ranges::min_element(alike, {}, &Part::usual_seconds);
    // Luck may have put it first, so those readings do not count.
    fastest.seconds.clear();
    while (fastest.seconds.size() < kMostRetimings) fastest.read_again();
    cell.fastest_gbps = gbps_of(fastest.bytes, fastest.usual_seconds());
    standard = std::max(standard, cell.fastest_gbps);
    for (Part* part : alike) {
      while (part->seconds.size() <= kMostRetimings && part->best_gbps() < kNearlyAsFast * standard) part->read_again();
    }
    cell.slowest_gbps = std::ranges::min(transformed(alike, &Part::best_gbps));
  }
  cell.gbps = gbps_of(sum_of(parts, &Part::bytes), sum_of(parts, &Part::usual_seconds));
}

void CellTests::search(Range range, const AccessPattern& pattern, AccessKind kind) {
  constexpr u64 kMostPieces = 4096;
  const u64 spacing = std::max(kMiB, std::bit_ceil(range.size() / kMostPieces));
  const Access access = access_of(pattern, kGranuleBytes);
  const bool reads = kind == AccessKind::reads;
  for (const Range& piece : context_.arena().pieces(range, spacing)) {
    Step step{.action = reads ? Action::checksum : Action::fill,
              .range = {piece.begin, piece.begin + kGranuleBytes},
              .descending = pattern.order == AccessOrder::descending,
              .from_dram = false};
    if (!pattern.is_streamed()) {
      step.action = reads ? Action::gather : Action::scatter;
      step.order = order_over(kGranuleBytes, access.width, access.stride_bytes, 0);
    }
    context_.launcher().run(step);
  }
}

}  // namespace vramwalk
