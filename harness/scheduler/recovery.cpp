#include "scheduler/recovery.h"

namespace vramwalk {
namespace {

// Once both ends of a zone and every eighth of the way between have faulted, the rest is left alone.
constexpr u64 kPiecesToGiveUp = 9;

// Search from the clean side: a fault kills the worker, so cover as much as possible first.
std::vector<FaultSearchRange> search_through(Range gap, const std::vector<Range>& located) {
  const bool fault_below = includes(located, gap.begin, &Range::end);
  const bool fault_above = includes(located, gap.end, &Range::begin);
  if (!fault_below || !fault_above) return {{gap, fault_below}};
  const u64 middle = std::max(gap.begin, round_down(gap.begin + (gap.size() / 2), 2 * kMiB));
  return {{{middle, gap.end}, false}, {{gap.begin, middle}, true}};
}

// One reset clears or condemns no card, so every test runs again. A reset that needs heat may have come in the last
// second, so they also get the time to warm the card again.
void start_over(Recovery& recovery, std::optional<double> duration) {
  constexpr double kLongestRetrySeconds = 600;
  recovery.follows_reset = true;
  recovery.finished_tests.clear();
  recovery.grid.clear();
  recovery.round = 1;
  if (duration) recovery.elapsed_seconds = std::clamp(*duration - kLongestRetrySeconds, 0.0, recovery.elapsed_seconds);
}

}  // namespace

Recovery plan_fault_search(const FaultHistory& faults, Range tested, u64 restarts) {
  const bool last_chance = restarts + 1 == FaultHistory::kMaxRestarts;
  Recovery recovery;
  RangeSet doubtful;
  doubtful.add(tested);
  for (const Finding& fault : faults.first_faults()) {
    doubtful.add(fault.range);  // emptying the cache reaches outside the tested range
    recovery.suspect.push_back(fault.range);
  }
  recovery.avoid = faults.located();
  for (const FaultHistory::Zone& zone : faults.zones()) {
    if (zone.pieces >= kPiecesToGiveUp || last_chance) recovery.avoid.push_back(zone.range);
  }
  if (last_chance) return recovery;

  // The latest fault's own range comes first, to see whether it is still there. Then the largest gaps.
  std::vector<Range> gaps = without(without(doubtful.ranges(), faults.clean().ranges()), recovery.avoid);
  const Range latest = faults.first_faults().back().range;
  if (!latest.empty() && !any_overlaps(faults.located(), latest) && !faults.clean().overlaps(latest)) {
    recovery.fault_search.push_back({latest});
    gaps = without(gaps, latest);
  }
  std::ranges::stable_sort(gaps, std::greater{}, &Range::size);
  for (const Range& gap : gaps) extend(recovery.fault_search, search_through(gap, faults.located()));
  return recovery;
}

std::optional<Job> recovery_job(const TrialHistory& trial) {
  const WorkerHistory& workers = trial.workers();
  const bool goes_on = trial.can_go_on();
  const bool lacks_counters =
      workers.ended && !workers.finished && !workers.has_telemetry_worker && trial.health().lacks_last_reading();
  if (!goes_on && !lacks_counters) return std::nullopt;

  const TrialResult so_far = trial.result();
  Job job = trial.plan().job;
  job.telemetry_only = !goes_on;
  if (goes_on) {
    // The last worker's memory may not be free yet, and would make the card look busy.
    job.options.load = LoadPolicy::always;
    if (so_far.memory.arena && !workers.faults.empty())
      job.recovery = plan_fault_search(workers.faults, so_far.memory.arena->range, so_far.restarts);
    job.recovery.elapsed_seconds = so_far.proved.seconds.value_or(0);
    job.recovery.grid = so_far.memory.grid;
    job.recovery.largest_buffer_bytes = so_far.memory.largest_buffer_bytes;
    job.recovery.round = so_far.rounds;
    job.recovery.finished_tests = so_far.proved.tests;
    job.recovery.uses_twin = so_far.memory_twin.has_value();
    if (so_far.memory.arena && !so_far.memory_twin) job.memory_twin.reset();
    if (workers.resets.is_retry_due()) start_over(job.recovery, trial.plan().duration);
  }
  // The shape is chosen once for a trial.
  if (!so_far.memory.launch_shape.empty()) job.options.shape = so_far.memory.launch_shape;
  job.recovery.log_position = trial.health().log_position();
  return job;
}

}  // namespace vramwalk
