#include "probes/memory/heater.h"

#include "probes/memory/rig/passes.h"

namespace vramwalk {
namespace {

// The card idles for a moment between launches.
constexpr double kLaunchSeconds = 0.02;

}  // namespace

Heater::Heater(MemoryContext& context)
    : context_(context), pattern_(random_pattern(context.random())), pieces_(context.pieces()) {
  checksums_ = transformed(
      pieces_, [&](Range piece) { return context.launcher().run({Action::fill_and_sum, piece, pattern_}).checksum; });
  try {
    arithmetic_.emplace(runner_.emplace(context), "heat");
  } catch (const Unsupported&) {
    runner_.reset();
  }
  balance();
}

// A card draws most where memory and arithmetic are both at their limit: with the least work that slows the reads.
void Heater::balance() {
  constexpr u32 kMostDepth = 256;
  const auto best_seconds = [&](u32 depth) { return std::min(run(0, depth, 1), run(0, depth, 1)); };
  const double reading = best_seconds(0);
  for (;; depth_ += (depth_ + 3) / 4) {
    const Stopwatch watch;
    const double seconds = best_seconds(depth_);
    const double longest = std::max(seconds, watch.seconds() / 2);
    passes_ = static_cast<u32>(std::clamp(kLaunchSeconds / longest, 1.0, 1000.0));
    if (seconds > 1.15 * reading || longest > kLaunchSeconds || depth_ >= kMostDepth) return;
  }
}

double Heater::step() {
  context_.clock().throw_if_out_of_time();
  return run(std::exchange(next_piece_, (next_piece_ + 1) % pieces_.size()), depth_, passes_);
}

void Heater::finish() { sweep(context_, {Action::check, context_.range(), pattern_}); }

double Heater::run(size_t piece, u32 depth, u32 passes) {
  return arithmetic_ && runner_ ? run_on_chip(*arithmetic_, *runner_, piece, depth, passes)
                                : run_through_floats(piece, depth, passes);
}

double Heater::run_on_chip(ArithmeticTest& arithmetic, ChipRunner& runner, size_t piece, u32 depth, u32 passes) {
  const Range range = pieces_[piece];
  const u32 round_vectors = runner.blocks() * runner.threads() * kernels::kLoadsInFlight;
  ChipArguments arguments{};
  arguments.offset = range.begin;
  arguments.vectors = static_cast<u32>(range.size() / kernels::kVectorBytes);
  arguments.rounds = passes * ((arguments.vectors + round_vectors - 1) / round_vectors);
  arguments.depth = depth;
  const ChipRun run = arithmetic.run_wide(arguments, {context_.arena().place_of(range.begin), range});
  context_.emitter().count_traffic(passes * range.size(), 0);

  constexpr int kMostTries = 8;
  for (int tries = 0; tries < kMostTries && arithmetic.errors().lacks_bits(); ++tries) arithmetic.run_exact(32);
  runner.report(arithmetic.errors().take_findings());
  if (sum_of(run.waves, [](const Wave& wave) { return wave.result.loaded; }) != passes * checksums_[piece] &&
      run.is_whole)
    locate_errors(context_, range, pattern_);
  return run.seconds;
}

double Heater::run_through_floats(size_t piece, u32 depth, u32 passes) {
  std::vector<Step> steps(passes, {.action = Action::compute, .range = pieces_[piece], .from_dram = false});
  for (Step& step : steps) {
    step.order.accesses = depth;
    step.order.key = static_cast<u32>(context_.random().next());
  }
  double seconds = 0;
  context_.launcher().run(steps, [&](const Step& step, const Outcome& outcome) {
    seconds += outcome.seconds;
    if (outcome.checksum != checksums_[piece]) locate_errors(context_, step.range, pattern_);
    if (outcome.clean) return;
    context_.emitter().report(
        {.kind = FindingKind::miscalculation, .message = "a checked computation came out wrong", .count = 1});
  });
  return seconds;
}

}  // namespace vramwalk
