// Loads that last for a time: full-rate traffic, arithmetic that heats the card, and bursts between idle times.
#include <cmath>

#include "probes/catalogue.h"
#include "probes/memory/rig/passes.h"

namespace vramwalk {
namespace {

// Check-and-rewrite, alternately up and down, with fresh data every few passes.
class Traffic {
 public:
  explicit Traffic(MemoryContext& context) : context_(context) {}

  // Returns the device's seconds for the check-and-rewrite.
  double pass() {
    constexpr u64 kPassesPerPattern = 16;
    if (passes_ % kPassesPerPattern == 0) {
      check();
      pattern_ = random_pattern(context_.random());
      sweep(context_, {Action::fill, context_.range(), pattern_});
    }
    const bool descending = passes_++ / 2 % 2 == 1;
    return sweep(context_,
                 {Action::rewrite, context_.range(), std::exchange(pattern_, flipped(pattern_)), kAllBits, descending});
  }

  void check() {
    if (passes_ > 0) sweep(context_, {Action::check, context_.range(), pattern_});
  }

 private:
  MemoryContext& context_;
  Pattern pattern_{};
  u64 passes_ = 0;
};

void load_with_traffic(MemoryContext& context, double seconds) {
  Traffic traffic(context);
  const u64 pass_bytes = 2 * total_bytes(context.pieces());
  const double end = context.clock().seconds() + seconds;
  do {
    // The best pass of each stretch: a held-up launch is no loss of rate.
    double best = 0;
    const Stopwatch stretch;
    do {
      best = std::max(best, gbps_of(pass_bytes, traffic.pass()));
    } while (stretch.seconds() < std::min(1.0, seconds / 8));
    context.emitter().emit(LoadMeasured{best});
  } while (context.clock().seconds() < end);
  traffic.check();
}

// Idle times from too short for the clocks to fall to long enough for the lowest, so that they must keep changing.
void load_in_bursts(MemoryContext& context, double seconds) {
  Traffic traffic(context);
  const double longest = std::min(2.0, seconds / 4);
  const double end = context.clock().seconds() + seconds;
  do {
    const double pause = longest / std::exp2(static_cast<double>(context.random().below(9)));
    const Stopwatch burst;
    do {
      traffic.pass();
    } while (burst.seconds() < pause / 2);
    context.idle(pause);
  } while (context.clock().seconds() < end);
  traffic.check();
}

Step computation(Range range, u32 rounds, u32 key) {
  Step step{Action::compute, range};
  step.order.accesses = rounds;
  step.order.key = key;
  return step;
}

// A card draws most where memory and arithmetic are both at their limit: with the least work that slows the reads.
u32 balance_rounds(MemoryContext& context, Range piece) {
  constexpr u32 kMostRounds = 256;
  constexpr double kLongestLaunch = 0.02;
  const auto best_seconds = [&](u32 rounds) {
    return std::min(context.launcher().run(computation(piece, rounds, 0)).seconds,
                    context.launcher().run(computation(piece, rounds, 0)).seconds);
  };
  const double reading = best_seconds(0);
  u32 rounds = 1;
  for (; rounds < kMostRounds; rounds += (rounds + 3) / 4) {
    const Stopwatch watch;
    if (best_seconds(rounds) > 1.15 * reading || watch.seconds() > 2 * kLongestLaunch) break;
  }
  return rounds;
}

void compute_pass(MemoryContext& context, const Pattern& pattern, const std::vector<u64>& checksums, u32 rounds) {
  std::vector<Step> steps;
  for (const Range& piece : context.pieces())
    steps.push_back(computation(piece, rounds, static_cast<u32>(context.random().next())));
  auto expected = checksums.begin();
  context.launcher().run(steps, [&](const Step& step, const Outcome& outcome) {
    if (outcome.checksum == *expected++) return;
    const Step check{Action::check, step.range, pattern};
    diagnose_and_repair(context, check, context.launcher().run(check));
    if (context.emitter().has_errors_near(step.range)) return;
    context.emitter().report({.kind = FindingKind::miscalculation,
                              .message = "a checked computation came out wrong, from data that was stored right",
                              .count = 1});
  });
}

void load_with_arithmetic(MemoryContext& context, double seconds) {
  const Pattern pattern = random_pattern(context.random());
  const auto fill = [&](Range piece) { return context.launcher().run({Action::fill, piece, pattern}).checksum; };
  const std::vector<u64> checksums = transformed(context.pieces(), fill);
  const u32 rounds = balance_rounds(context, context.pieces().front());
  const double end = context.clock().seconds() + seconds;
  do {
    context.clock().throw_if_out_of_time();
    compute_pass(context, pattern, checksums, rounds);
  } while (context.clock().seconds() < end);
  sweep(context, {Action::check, context.range(), pattern});
}

}  // namespace

Probe make_load(const Settings& settings) {
  const std::string kind = settings.choice("kind", {"traffic", "compute", "bursts"});
  const double time = settings.get("time", "60s", parse_seconds);
  return {20,
          [kind, time](MemoryContext& context) {
            constexpr double kLoadBatchSeconds = 0.02;
            context.launcher().set_batch_seconds(kLoadBatchSeconds);
            if (kind == "traffic") load_with_traffic(context, context.clock().phase_seconds(time));
            if (kind == "compute") load_with_arithmetic(context, context.clock().phase_seconds(time));
            if (kind == "bursts") load_in_bursts(context, context.clock().phase_seconds(time));
          },
          time, kind == "compute" ? std::vector<std::string>{checks::kArithmetic} : std::vector<std::string>{}};
}

}  // namespace vramwalk
