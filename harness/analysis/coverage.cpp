#include "analysis/coverage.h"

#include <fmt/core.h>

#include "analysis/peak_rate.h"
#include "analysis/slow_ranges.h"

namespace vramwalk {
namespace {

// Vulkan fills the carve-out before it takes the host's RAM. HIP serves one or the other.
bool misses_carve_out(const DeviceInfo& info) {
  return info.carve_out_bytes > 0 && info.backend == "hip" && !info.in_carve_out;
}

std::string describe_missed_carve_out(const DeviceInfo& info) {
  return fmt::format(
      "HIP serves this GPU from the host's RAM, so the {} that the firmware sets aside for it were not tested; "
      "test those through its Vulkan name, which `vramwalk list` shows",
      format_bytes(info.carve_out_bytes));
}

}  // namespace

void leave_out_spill(DeviceResult& result, u64 spilled_bytes) {
  const DeviceInfo& info = result.info;
  // WSL has no counter, so there the rate alone tells.
  const bool goes_by_rate = info.under_wsl && info.kind == MemoryKind::discrete;
  if (spilled_bytes == 0 && !goes_by_rate) return;
  std::vector<Range> by_design;
  for (const Finding& slow : find_slow_ranges(info, result.speeds)) {
    if (verdict_of(slow) == Verdict::pass) by_design.push_back(slow.range);
  }
  RangeSet located;
  for (SpeedBin& bin : result.speeds) {
    const bool is_slow = bin.slow || (is_far_below_peak(info, bin) && !has_capped_memory_clock(result));
    if (!is_slow || any_overlaps(by_design, bin.range) || (spilled_bytes == 0 && !link_could_carry(info, bin.gbps)))
      continue;
    located.add(bin.range);
    bin.slow = false;
  }
  result.tested = without(result.tested, located.ranges());
  result.unplaced_spilled_bytes = subtract_or_zero(spilled_bytes, located.bytes());
  result.spilled_bytes = located.bytes() + result.unplaced_spilled_bytes;
  if (result.spilled_bytes == 0) return;
  result.problems.push_back(
      fmt::format("the driver {} spilled {} to the host's RAM, which does not count as tested; close other programs, "
                  "or take less with --size",
                  spilled_bytes > 0 ? "has" : "seems, by the rate, to have", format_bytes(result.spilled_bytes)));
}

std::optional<std::string> missing_proof(const DeviceResult& result, const RunOptions& options) {
  const bool all_ran =
      std::ranges::all_of(result.tests, [](const TestResult& test) { return test.status >= TestStatus::finished; });
  if (!all_ran || !result.arena || result.tested_bytes() < result.arena->range.size()) {
    return result.problems.empty() ? std::optional("not all of the memory was checked by the tests that ran")
                                   : std::nullopt;
  }
  if (options.size || options.range) return std::nullopt;
  const DeviceInfo& info = result.info;
  if (misses_carve_out(info)) {
    const bool is_most = ratio(info.memory_bytes, info.memory_bytes + info.carve_out_bytes) < options.min_coverage;
    return is_most ? std::optional(describe_missed_carve_out(info)) : std::nullopt;
  }
  // A desktop fills most of a small carve-out, which is ordinary RAM.
  constexpr u64 kSmallCarveOut = 2 * kGiB;
  if (info.kind != MemoryKind::discrete && info.carve_out_bytes <= kSmallCarveOut && info.display.value_or(true))
    return std::nullopt;
  const u64 own_bytes = info.kind == MemoryKind::discrete ? info.memory_bytes : info.carve_out_bytes;
  const double coverage = ratio(result.tested_bytes(), own_bytes);
  if (own_bytes == 0 || coverage >= options.min_coverage) return std::nullopt;
  const bool busy = ratio(result.arena->free_bytes, own_bytes) < options.min_coverage;
  return fmt::format("only {} of the card could be tested, below the {} of --min-coverage{}", format_share(coverage),
                     format_share(options.min_coverage), busy ? "; close the programs that hold the rest" : "");
}

void note_coverage(DeviceResult& result) {
  constexpr double kNearlyAll = 0.9;
  const DeviceInfo& info = result.info;
  if (!result.arena) return;
  if (info.in_carve_out) {
    result.notes.emplace_back("The memory tested is the RAM that the firmware sets aside for this GPU");
  } else if (misses_carve_out(info) && std::ranges::count(result.problems, describe_missed_carve_out(info)) == 0) {
    result.notes.push_back(describe_missed_carve_out(info));
  } else if (info.carve_out_bytes > 0 && !misses_carve_out(info)) {
    result.notes.push_back(
        fmt::format("The driver serves first the {} that the firmware sets aside for this GPU, and then the host's RAM",
                    format_bytes(info.carve_out_bytes)));
  }
  if (info.holds_page_cache && ratio(result.arena->free_bytes, info.memory_bytes) < kNearlyAll) {
    result.notes.emplace_back(
        "Linux may keep its page cache in this card's memory. To test more of it, first run "
        "`sync; echo 3 > /proc/sys/vm/drop_caches` as root");
  }
}

}  // namespace vramwalk
