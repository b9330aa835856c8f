#include "probes/memory/rig/memory_context.h"

#include <thread>

namespace vramwalk {
namespace {

// amdgpu and Windows count the memory of a process that has just ended as used for a while.
u64 steady_free_bytes(Device& device) {
  constexpr double kPatienceSeconds = 5;
  constexpr double kNearlyAll = 0.9;
  const DeviceInfo& info = device.info();
  u64 free = device.free_bytes();
  if ((info.backend == "cuda" && !info.under_wddm) || !info.has_own_memory()) return free;
  for (const Stopwatch watch; ratio(free, info.memory_bytes) < kNearlyAll && watch.seconds() < kPatienceSeconds;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    const u64 before = std::exchange(free, device.free_bytes());
    if (free <= before) break;
  }
  return free;
}

CounterBuffer warm_counters(Device& device, const Job& job, ProgressEmitter& emitter) {
  if (!is_overridden(job)) return CounterBuffer::as_first_work(device);
  // Under an override the first launch is the very thing in question, and may fault or hang.
  CounterBuffer counters(device);
  emitter.in_flight({}, [&] { counters.warm_up(); });
  return counters;
}

}  // namespace

MemoryContext::MemoryContext(const ProbeContext& probe, const Job& job, u64 most_bytes)
    : ProbeContext(probe),
      recovery_(job.recovery),
      counters_(warm_counters(device(), job, emitter())),
      free_bytes_(steady_free_bytes(device())),
      budget_(plan_budget(job, free_bytes_, most_bytes)),
      spill_watch_(info()),
      arena_(device(), job.recovery, [this] { emitter().heartbeat(); }),
      held_bytes_(arena_.grow_leaving_room(budget_)),
      arena_bytes_(std::min(budget_.arena_bytes, held_bytes_)),
      launch_sizes_(plan_launch_sizes(info(), arena_.usable_bytes())),
      launcher_(device(), counters_, arena_, launch_sizes_, emitter()) {
  const Range asked = job.options.range.value_or(Range{0, arena_bytes_});
  range_ =
      Range{round_down(asked.begin, kGranuleBytes), round_up(asked.end, kGranuleBytes)}.clipped_to({0, arena_bytes_});
  emitter().emit(ArenaTaken{device().image(), free_bytes_, budget_.headroom_bytes, arena_bytes_, range_});
  report_paging();

  if (arena_bytes_ == 0) {
    const std::string kept = fmt::format(", and {} must stay free", format_bytes(budget_.headroom_bytes));
    throw std::runtime_error(fmt::format("no memory could be taken: {} is free{}", format_bytes(free_bytes_),
                                         budget_.headroom_bytes > 0 ? kept : ""));
  }
  if (range_.empty()) {
    throw std::runtime_error(
        fmt::format("--range begins beyond the {} that could be taken", format_bytes(arena_bytes_)));
  }
  if (arena_.stretches(range_).empty()) throw std::runtime_error("no memory is left to test outside the faults");
  report_shortfalls(job.options);
}

u64 MemoryContext::spilled_bytes() {
  return std::max(spill_watch_.spilled_bytes(arena_), device().paging().value_or(Paging{}).spilled_bytes);
}

void MemoryContext::report_paging() {
  const auto paging = device().paging();
  if (!paging) return;
  if (!paging->has_budget && info().has_own_memory()) {
    emitter().emit(
        Note{"Windows does not tell this card's memory budget, so memory that it moved to the host's RAM may "
             "have gone unnoticed"});
  }
  report_missing_commit();
}

void MemoryContext::report_missing_commit() {
  const u64 missing = subtract_or_zero(budget_.held_bytes, arena_.size());
  if (missing == 0 || !device().paging().value_or(Paging{}).lacks_commit) return;
  emitter().report({.kind = FindingKind::host_limit,
                    .message = fmt::format("Windows keeps room in RAM or the page file for all memory on the card, and "
                                           "is {} short of that",
                                           format_bytes(missing)),
                    .action = page_file_advice(missing)});
}

void MemoryContext::report_shortfalls(const RunOptions& options) {
  // No driver grants quite all that it calls free, so a share may fall short by a sliver or two.
  const u64 least_share = subtract_or_zero(budget_.arena_bytes, 2 * budget_.sliver_bytes);
  if (options.size && arena_bytes_ < (options.size->bytes != 0 ? options.size->bytes : least_share)) {
    emitter().report_problem(fmt::format("only {} of the {} asked for could be taken", format_bytes(arena_bytes_),
                                         format_bytes(std::max(options.size->bytes, budget_.arena_bytes))));
  } else if (options.range && arena_bytes_ < options.range->end) {
    emitter().report_problem(fmt::format("--range ends beyond the {} that could be taken", format_bytes(arena_bytes_)));
  }
  if (launch_sizes_.cache_distance < kLeastCacheMultiple * info().cache_bytes) {
    emitter().report_problem(
        fmt::format("{} of memory is too little to flush a cache of {}, so reads may not have reached the memory",
                    format_bytes(arena_.usable_bytes()), format_bytes(info().cache_bytes)));
  }
}

}  // namespace vramwalk
