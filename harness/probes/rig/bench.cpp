#include "probes/rig/bench.h"

#include <fmt/core.h>

#include <thread>

#include "probes/rig/diagnosis.h"

namespace vramwalk {
namespace {

// amdgpu wipes the memory of a process that has just ended before it counts it as free.
u64 steady_free_bytes(Device& device) {
  constexpr double kPatienceSeconds = 5;
  constexpr double kNearlyAll = 0.9;
  const DeviceInfo& info = device.info();
  u64 free = device.free_bytes();
  if (info.backend == "cuda" || !info.has_own_memory()) return free;
  for (const Stopwatch watch; ratio(free, info.memory_bytes) < kNearlyAll && watch.seconds() < kPatienceSeconds;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    const u64 before = std::exchange(free, device.free_bytes());
    if (free <= before) break;
  }
  return free;
}

u64 free_after_warm_up(Device& device, CounterBuffer& counters, const Job& job, Reporter& reporter) {
  // Under an override the first launch is the very thing in question, and may hang.
  if (is_overridden(job)) {
    reporter.in_flight({}, [&] { counters.warm_up(); });
    return steady_free_bytes(device);
  }
  try {
    counters.warm_up();
  } catch (const DeviceFault& fault) {
    if (fault.kind() != DeviceFault::Kind::fault) throw;
    // No memory is under test yet, and code that does not suit the card is the likelier cause.
    throw std::runtime_error(fmt::format("the kernels do not run on this device: {}", fault.what()));
  }
  return steady_free_bytes(device);
}

}  // namespace

Bench::Bench(Device& device, const Job& job, Reporter& reporter)
    : device_(device),
      reporter_(reporter),
      counters_(device),
      free_bytes_(free_after_warm_up(device, counters_, job, reporter)),
      budget_(plan_budget(job, free_bytes_)),
      spill_watch_(device.info()),
      arena_(device, job.recovery, [&] { reporter.show_life(); }),
      held_bytes_(arena_.grow_to(budget_.held_bytes)),
      arena_bytes_(std::min(budget_.arena_bytes, held_bytes_)),
      strides_(plan_strides(device.info(), arena_.usable_bytes())),
      launcher_(device, counters_, arena_, strides_, reporter) {
  reporter.clock().start_at(job.recovery.elapsed_seconds);
  const Range asked = job.options.range.value_or(Range{0, arena_bytes_});
  range_ =
      Range{round_down(asked.begin, kGranuleBytes), round_up(asked.end, kGranuleBytes)}.clipped_to({0, arena_bytes_});
  reporter.emit(ArenaTaken{device.image(), free_bytes_, budget_.headroom_bytes, arena_bytes_, range_});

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

void Bench::report_shortfalls(const RunOptions& options) {
  if (options.size && arena_bytes_ < std::max(options.size->bytes, budget_.arena_bytes)) {
    report_problem(fmt::format("only {} of the {} asked for could be taken", format_bytes(arena_bytes_),
                               format_bytes(std::max(options.size->bytes, budget_.arena_bytes))));
  } else if (options.range && arena_bytes_ < options.range->end) {
    report_problem(fmt::format("--range ends beyond the {} that could be taken", format_bytes(arena_bytes_)));
  }
  if (strides_.cache_distance < kLeastCacheMultiple * info().cache_bytes) {
    report_problem(fmt::format("{} of memory is too little to be sure of reading past a cache of {}",
                               format_bytes(arena_.usable_bytes()), format_bytes(info().cache_bytes)));
  }
}

void Bench::check_time() const {
  if (deadline_ && seconds() >= *deadline_) throw OutOfTime();
}

void Bench::idle(double seconds) {
  constexpr double kHeartbeatSeconds = 0.1;
  for (const double end = this->seconds() + seconds; this->seconds() < end; reporter_.show_life()) {
    check_time();
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(kHeartbeatSeconds, end - this->seconds())));
  }
}

std::vector<double> Bench::timed_sweep(const Step& pass, Signature stored_wrong) {
  check_time();
  std::vector<Step> steps;
  for (const Range& piece : arena_.pieces(pass.range, strides_.launch_bytes)) steps.emplace_back(pass).range = piece;
  if (steps.empty()) return {};
  if (pass.descending) std::ranges::reverse(steps);

  // The last pass's final writes must reach DRAM before this one reads: a coupling fault acts only then.
  if (pass.action != Action::fill) launcher_.empty_cache_for(steps.front().range, pass.descending);
  std::vector<double> device_seconds;
  launcher_.run(steps, [&](const Step& step, const Outcome& outcome) {
    device_seconds.push_back(outcome.seconds);
    if (step.compares()) reporter_.count_tested(step.range, step.pattern);
    settle(step, outcome, stored_wrong);
  });
  if (pass.compares() && pass.range == range_)
    look_for_compression(pass, std::reduce(device_seconds.begin(), device_seconds.end()));
  return device_seconds;
}

// Hashed data does not compress, so its rate is the memory's own.
void Bench::look_for_compression(const Step& pass, double seconds) {
  constexpr double kFarFaster = 2;
  if (pass.pattern.plain == 0) {
    double& best = hashed_seconds_.try_emplace(pass.action, seconds).first->second;
    best = std::min(best, seconds);
  } else if (!has_noted_compression_ && info().kind == MemoryKind::discrete && hashed_seconds_.contains(pass.action) &&
             kFarFaster * seconds < hashed_seconds_.at(pass.action)) {
    has_noted_compression_ = true;
    reporter_.emit(
        Note{"A plain pattern ran far faster than hashed data. The card may compress it, and then its bits do "
             "not reach the cells as written"});
  }
}

double Bench::check_afresh(Range range) {
  range = range.clipped_to(range_);
  const Pattern pattern = random_pattern(random_);
  double seconds = sweep({Action::fill, range, pattern});
  seconds += sweep({Action::rewrite, range, pattern, kAllBits});
  seconds += sweep({Action::check, range, flipped(pattern)});
  return gbps_of(4 * total_bytes(arena_.stretches(range)), seconds);
}

void Bench::ensure_checked() {
  const std::vector<Range> rest = without({{0, arena_bytes_}}, range_);
  if (reporter_.has_checked_both_polarities(arena_.stretches(range_)) && (rest.empty() || has_written_rest_)) return;
  reporter_.begin_step("both polarities");
  // From a generator of its own, so that a test's data is the same with this step and without it.
  Random own(Random(random_).next());
  const Pattern pattern = random_pattern(own);
  for (const Pattern& polarity : {pattern, flipped(pattern)}) {
    sweep({Action::fill, range_, polarity});
    // Or else the range's last writes, still in the cache, would overwrite what the rest leaves in their cells.
    if (!rest.empty()) launcher_.empty_cache_for(pieces().back());
    for (const Range& part : rest) sweep({Action::fill, part, polarity});
    sweep({Action::check, range_, polarity});
  }
  has_written_rest_ = true;
}

void Bench::settle(const Step& step, const Outcome& outcome, Signature stored_wrong) {
  if (outcome.clean) return;
  if (!outcome.all_located)
    report_problem("a launch counted errors whose records do not add up, so they cannot be placed");
  try {
    reporter_.report_errors(diagnose(launcher_, step, outcome, arena_.size(), stored_wrong));
  } catch (const std::runtime_error&) {
    reporter_.report_errors(merge_bad_ranges(outcome.errors));
    throw;
  }
  launcher_.run({.action = Action::fill,
                 .range = step.range,
                 .pattern = flipped(step.pattern, step.flip),
                 .descending = step.descending});
}

void Bench::locate_errors(Range range, const Pattern& pattern) {
  const Step check{Action::check, range, pattern};
  settle(check, launcher_.run(check));
  if (!reporter_.has_errors_near(range)) reporter_.report_errors({{.range = range, .errors = 1, .scattered = true}});
}

u64 Bench::hold_buffers(const std::vector<u64>& sizes) {
  arena_.clear();
  for (const u64 bytes : sizes) {
    if (!arena_.append(bytes)) break;
  }
  const u64 granted = arena_.size();
  if (granted == 0) return 0;

  // A small buffer needs other memory behind it, to empty the cache through.
  const u64 needed = strides_.cache_distance + strides_.launch_bytes;
  while (arena_.usable_bytes() < needed && arena_.size() < held_bytes_) {
    const u64 target = std::min(held_bytes_, round_up(arena_.size() + needed - arena_.usable_bytes(), 2 * kMiB));
    if (arena_.grow_to(target) < target) break;
  }
  return granted;
}

void Bench::renew_context() {
  arena_.clear();
  counters_.do_without([&] { device_.renew_context(); });
  hold_arena();
}

void Bench::hold_arena() {
  arena_.clear();
  if (arena_.grow_to(held_bytes_) < held_bytes_)
    throw std::runtime_error("another program took memory that was being tested");
}

void Bench::report_problem(const std::string& message) {
  if (std::ranges::find(problems_, message) != problems_.end()) return;
  problems_.push_back(message);
  reporter_.emit(Problem{message});
}

}  // namespace vramwalk
