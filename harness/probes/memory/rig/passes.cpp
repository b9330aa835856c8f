#include "probes/memory/rig/passes.h"

#include <numeric>

#include "probes/memory/rig/diagnosis.h"

namespace vramwalk {
namespace {

// Hashed data does not compress, so its rate is the memory's own.
void look_for_compression(MemoryContext& context, const Step& pass, double seconds) {
  constexpr double kFarFaster = 2;
  if (pass.pattern.plain == 0) {
    double& best = context.passes().hashed_seconds.try_emplace(pass.action, seconds).first->second;
    best = std::min(best, seconds);
  } else if (!context.passes().has_noted_compression && context.info().kind == MemoryKind::discrete &&
             context.passes().hashed_seconds.contains(pass.action) &&
             kFarFaster * seconds < context.passes().hashed_seconds.at(pass.action)) {
    context.passes().has_noted_compression = true;
    context.emitter().emit(
        Note{"A plain pattern ran far faster than hashed data. The card may compress it, and then its bits do "
             "not reach the cells as written"});
  }
}

}  // namespace

std::vector<double> timed_sweep(MemoryContext& context, const Step& pass, Signature signature_if_persistent) {
  context.clock().throw_if_out_of_time();
  std::vector<Step> steps;
  for (const Range& piece : context.pieces(pass.range)) steps.emplace_back(pass).range = piece;
  if (steps.empty()) return {};
  if (pass.descending) std::ranges::reverse(steps);

  // The last pass's final writes must reach DRAM before this one reads: a coupling fault acts only then.
  if (pass.reads() && pass.from_dram) context.launcher().empty_cache_for(steps.front().range, pass.descending);
  std::vector<double> device_seconds;
  context.launcher().run(steps, [&](const Step& step, const Outcome& outcome) {
    device_seconds.push_back(outcome.seconds);
    if (step.compares()) count_tested(context, step.range, step.pattern);
    diagnose_and_repair(context, step, outcome, signature_if_persistent);
  });
  if (pass.compares() && pass.range == context.range())
    look_for_compression(context, pass, std::reduce(device_seconds.begin(), device_seconds.end()));
  return device_seconds;
}

double sweep(MemoryContext& context, const Step& pass, Signature signature_if_persistent) {
  const std::vector<double> seconds = timed_sweep(context, pass, signature_if_persistent);
  return std::reduce(seconds.begin(), seconds.end());
}

Pattern fill_with_new_data(MemoryContext& context, Range range) {
  const Pattern pattern = random_pattern(context.random());
  sweep(context, {Action::fill, range, pattern});
  return pattern;
}

double fill_and_check(MemoryContext& context, Range range) {
  range = range.clipped_to(context.range());
  const Pattern pattern = random_pattern(context.random());
  double seconds = sweep(context, {Action::fill, range, pattern});
  seconds += sweep(context, {Action::rewrite, range, pattern, kAllBits});
  seconds += sweep(context, {Action::check, range, flipped(pattern)});
  return gbps_of(4 * total_bytes(context.arena().stretches(range)), seconds);
}

void ensure_checked(MemoryContext& context) {
  const std::vector<Range> rest = without({{0, context.arena_bytes()}}, context.range());
  if (context.emitter().has_checked_both_polarities(context.arena().stretches(context.range())) &&
      (rest.empty() || context.passes().has_written_rest))
    return;
  context.emitter().begin_step("both polarities");
  // From a generator of its own, so that a test's data is the same with this step and without it.
  Random own(Random(context.random()).next());
  const Pattern pattern = random_pattern(own);
  for (const Pattern& polarity : {pattern, flipped(pattern)}) {
    sweep(context, {Action::fill, context.range(), polarity});
    // Or else the range's last writes, still in the cache, would overwrite what the rest leaves in their cells.
    if (!rest.empty()) context.launcher().empty_cache_for(context.pieces().back());
    for (const Range& part : rest) sweep(context, {Action::fill, part, polarity});
    sweep(context, {Action::check, context.range(), polarity});
  }
  context.passes().has_written_rest = true;
}

void diagnose_and_repair(MemoryContext& context, const Step& step, const Outcome& outcome,
                         Signature signature_if_persistent) {
  if (outcome.clean) return;
  context.emitter().begin_diagnosis(outcome.errors);
  if (!outcome.all_located && outcome.errors.empty()) context.emitter().count_unlocated_error();
  if (!outcome.all_located)
    context.emitter().report_problem(
        "a kernel found errors, but its error records are inconsistent, so their addresses are unknown");
  // The errors come last, since the first of them can end a run; but they are reported whatever goes wrong.
  std::vector<BadRange> errors = merge_bad_ranges(outcome.errors);
  try {
    errors = diagnose(context.launcher(), step, outcome, context.arena().size(), signature_if_persistent);
    if (outcome.crossed_link && context.blame().is_host_link(context, outcome, step.range, step.pattern))
      errors.clear();
    const Pattern left = flipped(step.pattern, step.flip);
    context.launcher().run(
        {.action = Action::fill, .range = step.range, .pattern = left, .descending = step.descending});
    context.blame().examine_readers(context, errors, step.range, left);
    if (!outcome.all_located) context.blame().examine_checksum(context, step.range, left);
  } catch (const std::runtime_error&) {
    context.emitter().report_errors(errors);
    throw;
  }
  context.emitter().report_errors(errors);
}

void locate_errors(MemoryContext& context, Range range, const Pattern& pattern) {
  const Step check{Action::check, range, pattern};
  diagnose_and_repair(context, check, context.launcher().run(check));
  report_wrong_checksum(context, range, pattern);
}

void report_wrong_checksum(MemoryContext& context, Range range, const Pattern& pattern) {
  if (context.emitter().has_errors_near(range)) return;
  context.emitter().report_errors({{.range = range, .errors = 1, .scattered = true}});
  context.blame().examine_checksum(context, range, pattern);
}

void count_tested(MemoryContext& context, Range range, const Pattern& pattern) {
  context.emitter().count_tested(range);
  // Plain data repeats itself, so it would not show that two offsets share their cells.
  if (pattern.plain != 0) return;
  PassRecord& passes = context.passes();
  const Words key = std::to_array(pattern.key);
  if (std::exchange(passes.latest_key, key) != key) passes.by_polarity = {};
  const size_t polarity = pattern.invert == 0 ? 0 : 1;
  passes.by_polarity[polarity].add(range);
  for (const Range& other : passes.by_polarity[1 - polarity].ranges())
    context.emitter().count_in_both_polarities(other.clipped_to(range));
}

}  // namespace vramwalk
