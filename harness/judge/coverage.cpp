#include "judge/coverage.h"

#include "judge/slowness.h"

namespace vramwalk {
namespace {

bool misses_carve_out(const TrialResult& result) { return result.info.misses_carve_out() && !result.memory_twin; }

std::string describe_missed_carve_out(const TrialResult& result) {
  return fmt::format(
      "HIP serves this GPU from the host's RAM, so the {} that the firmware sets aside for it were not tested{}",
      format_bytes(result.info.carve_out_bytes), result.plan.lacks_twin ? "; they need the GPU's Vulkan driver" : "");
}

// A suite may hold a test that this device cannot do. But not one that the user named, and not only such tests.
std::optional<std::string> missing_tests(const TrialResult& result) {
  const bool none_ran =
      std::ranges::all_of(result.proved.tests, [](const std::string& test) { return test == kSelfCheckName; });
  const auto skipped = std::ranges::find(result.tests, TestStatus::skipped, &TestResult::status);
  if (skipped == result.tests.end() || (!none_ran && result.plan.job.options.only_tests.empty())) return std::nullopt;
  return fmt::format("{} was skipped: {}", skipped->totals.test, skipped->reason);
}

// A passive check knows only what the card reports.
std::optional<std::string> missing_readings(const TrialResult& result) {
  const TelemetryResult& read = result.telemetry;
  const bool is_silent = read.health.counters.empty() && !read.peak.celsius();
  if (!is_silent && !result.lacks_ecc_counts()) return std::nullopt;
  return fmt::format("{}{}{}", result.passive == PassiveReason::busy ? "it is busy, and " : "",
                     result.lacks_ecc_counts() ? "its ECC counters cannot be read"
                                               : "neither its counters nor its sensors can be read",
                     is_silent && result.info.vendor == "NVIDIA" ? "; that needs NVIDIA's library NVML" : "");
}

// Unless the user has said how much is enough.
std::optional<std::string> held_by_others(const TrialResult& result, const ArenaTaken& arena) {
  const RunOptions& options = result.plan.job.options;
  const DeviceInfo& info = result.info;
  // With page cache in the card, what was free is an estimate, and what could be taken is a fact.
  const u64 free_bytes =
      info.holds_page_cache ? std::min(arena.free_bytes, arena.arena_bytes + arena.headroom_bytes) : arena.free_bytes;
  const double free = ratio(free_bytes, info.memory_bytes);
  if (options.size || options.range || options.min_coverage_given || info.kind != MemoryKind::discrete ||
      free >= kLeastFreeShare)
    return std::nullopt;
  const std::vector<std::string>& programs = result.telemetry.health.other_programs;
  return fmt::format("other programs hold {} of the card; close {}, or accept less with --min-coverage",
                     format_share(1 - free), programs.empty() ? "them" : joined(programs));
}

// Says by how much the tested memory falls short of --min-coverage, if it does.
std::optional<std::string> missing_share(const TrialResult& result, const ArenaTaken& arena) {
  const Job& job = result.plan.job;
  const RunOptions& options = job.options;
  const bool is_limited = options.size || options.range;
  if (is_limited && !options.min_coverage_given) return std::nullopt;
  if (auto held = held_by_others(result, arena)) return held;
  const DeviceInfo& info = result.info;
  if (misses_carve_out(result) && (result.plan.lacks_twin || job.memory_twin) &&
      ratio(info.memory_bytes, info.memory_bytes + info.carve_out_bytes) < options.min_coverage)
    return describe_missed_carve_out(result);

  // A desktop fills most of a small carve-out, which is ordinary RAM.
  constexpr u64 kSmallCarveOut = 2 * kGiB;
  const bool is_carved_out =
      info.carve_out_bytes > (info.display.value_or(true) ? kSmallCarveOut : 0) && !misses_carve_out(result);
  const bool is_own = info.kind == MemoryKind::discrete || is_carved_out;
  if (!is_own && !options.min_coverage_given) return std::nullopt;
  u64 whole = info.kind == MemoryKind::discrete ? info.memory_bytes : info.carve_out_bytes;
  if (!is_own) whole = subtract_or_zero(arena.free_bytes, arena.headroom_bytes) / std::max(1U, job.host_memory_users);

  const double coverage = ratio(result.proved.bytes, whole);
  if (whole == 0 || coverage >= options.min_coverage) return std::nullopt;
  const bool busy = ratio(arena.free_bytes, whole) < options.min_coverage;
  return fmt::format("{} of {} {} tested, below the {} of --min-coverage{}", format_share(coverage),
                     is_own ? "the card" : "the memory that the host can spare", is_limited ? "was" : "could be",
                     format_share(options.min_coverage), busy ? "; close the programs that hold the rest" : "");
}

}  // namespace

void leave_out_spill(TrialResult& result, u64 spilled_bytes) {
  DeviceInfo info = result.info;
  // On Windows only NVML knows the link.
  if (const auto link = link_gbps_of(result.telemetry.health); link && info.is_on_windows_desktop())
    info.link_gbps = link;
  // WSL has no counter, and those of Windows need not show every move, so there the rate alone tells too.
  const bool goes_by_rate = info.under_wddm && info.kind == MemoryKind::discrete;
  if (spilled_bytes == 0 && !goes_by_rate) return;
  const auto is_by_design = [](const Finding& slow) { return slow.verdict == Verdict::pass; };
  const auto by_design =
      transformed(filtered(find_slow_ranges(info, result.memory.speeds), is_by_design), &Finding::range);
  RangeSet located;
  for (SpeedBin& bin : result.memory.speeds) {
    const bool is_slow = bin.slow || (is_far_below_peak(info, bin) && !has_capped_memory_clock(result));
    if (!is_slow || any_overlaps(by_design, bin.range) || (spilled_bytes == 0 && !link_could_carry(info, bin.gbps)))
      continue;
    located.add(bin.range);
    bin.slow = false;
  }
  result.memory.tested = without(result.memory.tested, located.ranges());
  const u64 unplaced_bytes = subtract_or_zero(spilled_bytes, located.bytes());
  result.memory.tested_bytes = subtract_or_zero(total_bytes(result.memory.tested), unplaced_bytes);
  result.memory.spilled_bytes = located.bytes() + unplaced_bytes;
  if (result.memory.spilled_bytes == 0) return;
  result.problems.push_back(fmt::format(
      "the driver {} spilled {} to the host's RAM, which does not count as tested; close other programs, "
      "or take less with --size",
      spilled_bytes > 0 ? "has" : "seems, by the rate, to have", format_bytes(result.memory.spilled_bytes)));
}

void measure_coverage(TrialResult& result, const std::vector<Range>& in_both_polarities, double seconds_under_test) {
  const TrialPlanned& plan = result.plan;
  const RunOptions& options = plan.job.options;
  // Where the card gave less than was named, the worker's range is cut short.
  const u64 named = options.range ? options.range->size() : options.size.value_or(Size{}).bytes;
  const u64 bytes =
      std::max(plan.tests_memory ? named : 0, result.memory.arena ? result.memory.arena->range.size() : 0);
  result.asked = {plan.tests, bytes, bytes, plan.duration};

  const u64 in_one_polarity = total_bytes(without(result.memory.tested, in_both_polarities));
  result.proved = {{},
                   result.memory.tested_bytes,
                   subtract_or_zero(result.memory.tested_bytes, in_one_polarity),
                   seconds_under_test};
  for (const TestResult& test : result.tests) {
    if (test.status == TestStatus::finished) result.proved.tests.push_back(test.totals.test);
  }
}

std::optional<std::string> missing_proof(const TrialResult& result) {
  if (result.passive) return missing_readings(result);
  const Coverage& asked = result.asked;
  const Coverage& proved = result.proved;
  if (auto skipped = missing_tests(result)) return skipped;
  // A problem that the worker has named says it better.
  const auto unless_named = [&](const std::string& shortfall) {
    return result.problems.empty() ? std::optional(shortfall) : std::nullopt;
  };
  const bool all_ran = std::ranges::all_of(result.tests, [](const TestResult& test) {
    return test.status == TestStatus::finished || test.status == TestStatus::skipped;
  });
  if (result.tested_units && result.tested_units->size() < result.info.compute_units) {
    return fmt::format(
        "the tests of the chip ran on only {} of its {} multiprocessors; close other programs, and undo any limit on "
        "them",
        result.tested_units->size(), result.info.compute_units);
  }
  if (!all_ran && !result.plan.tests_memory) return unless_named("not all of the tests ran");
  if (!all_ran || (result.plan.tests_memory && !result.memory.arena) || proved.bytes < asked.bytes)
    return unless_named("not all of the memory was checked by the tests that ran");
  if (proved.bytes_in_both_polarities < asked.bytes_in_both_polarities)
    return unless_named("the run does not show that every bit was checked as both 0 and 1");
  if (proved.seconds < asked.seconds) {
    return unless_named(fmt::format("it was under test for {} of the {} asked for",
                                    format_seconds(proved.seconds.value_or(0)),
                                    format_seconds(asked.seconds.value_or(0))));
  }
  return result.memory.arena ? missing_share(result, *result.memory.arena) : std::nullopt;
}

void note_coverage(TrialResult& result) {
  const DeviceInfo& info = result.info;
  if (!result.memory.arena) return;
  if (info.in_carve_out) {
    result.notes.emplace_back("The memory tested is the RAM that the firmware sets aside for this GPU");
  } else if (misses_carve_out(result) && !includes(result.problems, describe_missed_carve_out(result))) {
    result.notes.push_back(describe_missed_carve_out(result));
  } else if (info.carve_out_bytes > 0 && !misses_carve_out(result)) {
    result.notes.push_back(
        fmt::format("The driver serves first the {} that the firmware sets aside for this GPU, and then the host's RAM",
                    format_bytes(info.carve_out_bytes)));
  }
}

}  // namespace vramwalk
