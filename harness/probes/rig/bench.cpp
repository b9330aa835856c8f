#include "probes/rig/bench.h"

#include <fmt/core.h>

#include "probes/rig/diagnosis.h"

namespace vramwalk {
namespace {

u64 free_after_warm_up(Device& device, CounterBuffer& counters) {
  try {
    counters.warm_up();
  } catch (const DeviceFault& fault) {
    // No memory is under test yet, and code that does not suit the card is the likelier cause.
    throw std::runtime_error(fmt::format("the kernels do not run on this device: {}", fault.what()));
  }
  return device.free_bytes();
}

}  // namespace

Bench::Bench(Device& device, const Job& job, Reporter& reporter)
    : device_(device),
      reporter_(reporter),
      counters_(device),
      free_bytes_(free_after_warm_up(device, counters_)),
      budget_(plan_budget(job, free_bytes_)),
      arena_(device, budget_.held_bytes, [&] { reporter.show_life(); }),
      strides_(plan_strides(device.info(), arena_.size())),
      launcher_(device, counters_, arena_, strides_, reporter) {
  const u64 arena_bytes = std::min(budget_.arena_bytes, arena_.size());
  const Range asked = job.options.range.value_or(Range{0, arena_bytes});
  range_ =
      Range{round_down(asked.begin, kGranuleBytes), round_up(asked.end, kGranuleBytes)}.clipped_to({0, arena_bytes});
  reporter.emit(ArenaTaken{device.image(), free_bytes_, budget_.headroom_bytes, arena_bytes, range_});

  if (arena_bytes == 0) {
    const std::string kept = fmt::format(", and {} must stay free", format_bytes(budget_.headroom_bytes));
    throw std::runtime_error(fmt::format("no memory could be taken: {} is free{}", format_bytes(free_bytes_),
                                         budget_.headroom_bytes > 0 ? kept : ""));
  }
  if (range_.empty()) {
    throw std::runtime_error(
        fmt::format("--range begins beyond the {} that could be taken", format_bytes(arena_bytes)));
  }
  report_shortfalls(job.options, arena_bytes);
}

void Bench::report_shortfalls(const RunOptions& options, u64 arena_bytes) {
  if (options.size && arena_bytes < std::max(options.size->bytes, budget_.arena_bytes)) {
    report_problem(fmt::format("only {} of the {} asked for could be taken", format_bytes(arena_bytes),
                               format_bytes(std::max(options.size->bytes, budget_.arena_bytes))));
  } else if (options.range && arena_bytes < options.range->end) {
    report_problem(fmt::format("--range ends beyond the {} that could be taken", format_bytes(arena_bytes)));
  }
  if (strides_.cache_distance < kLeastCacheMultiple * info().cache_bytes) {
    report_problem(fmt::format("{} of memory is too little to be sure of reading past a cache of {}",
                               format_bytes(arena_.size()), format_bytes(info().cache_bytes)));
  }
}

double Bench::sweep(const Step& pass) {
  if (deadline_ && seconds() >= *deadline_) throw OutOfTime();
  std::vector<Step> steps;
  for (const Range& piece : arena_.pieces(pass.range, strides_.launch_bytes)) steps.emplace_back(pass).range = piece;
  if (pass.descending) std::ranges::reverse(steps);

  // The last pass's final writes must reach DRAM before this one reads: a coupling fault acts only then.
  if (pass.action != Action::fill) launcher_.empty_cache_for(steps.front().range, pass.descending);
  double device_seconds = 0;
  launcher_.run(steps, [&](const Step& step, const Outcome& outcome) {
    device_seconds += outcome.seconds;
    if (step.compares()) reporter_.count_tested(step.range);
    settle(step, outcome);
  });
  return device_seconds;
}

void Bench::settle(const Step& step, const Outcome& outcome) {
  if (outcome.clean) return;
  if (!outcome.all_located)
    report_problem("a launch counted errors whose records do not add up, so they cannot be placed");
  reporter_.report_errors(diagnose(launcher_, step, outcome, arena_.size()));
  launcher_.run({.action = Action::fill,
                 .range = step.range,
                 .pattern = flipped(step.pattern, step.flip),
                 .descending = step.descending});
}

void Bench::report_problem(const std::string& message) {
  if (std::ranges::find(problems_, message) != problems_.end()) return;
  problems_.push_back(message);
  reporter_.emit(Problem{message});
}

}  // namespace vramwalk
