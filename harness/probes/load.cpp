// Loads that last for a time: full-rate traffic, arithmetic that heats the card, and bursts between idle spells.
#include <cmath>

#include "probes/catalogue.h"
#include "probes/rig/bench.h"

namespace vramwalk {
namespace {

// Check-and-rewrite, up and down by turns, with fresh data every few passes.
class Traffic {
 public:
  explicit Traffic(Bench& bench) : bench_(bench) {}

  // Returns the device's seconds for the check-and-rewrite.
  double pass() {
    constexpr u64 kPassesPerPattern = 16;
    if (passes_ % kPassesPerPattern == 0) {
      check();
      pattern_ = random_pattern(bench_.random());
      bench_.sweep({Action::fill, bench_.range(), pattern_});
    }
    const bool descending = passes_++ / 2 % 2 == 1;
    return bench_.sweep(
        {Action::rewrite, bench_.range(), std::exchange(pattern_, flipped(pattern_)), kAllBits, descending});
  }

  void check() {
    if (passes_ > 0) bench_.sweep({Action::check, bench_.range(), pattern_});
  }

 private:
  Bench& bench_;
  Pattern pattern_{};
  u64 passes_ = 0;
};

void load_with_traffic(Bench& bench, double seconds) {
  Traffic traffic(bench);
  const u64 pass_bytes = 2 * total_bytes(bench.pieces());
  const double end = bench.seconds() + seconds;
  do {
    // The best pass of each stretch: a held-up launch is no loss of rate.
    double best = 0;
    const Stopwatch stretch;
    do {
      best = std::max(best, gbps_of(pass_bytes, traffic.pass()));
    } while (stretch.seconds() < std::min(1.0, seconds / 8));
    bench.reporter().emit(LoadMeasured{best});
  } while (bench.seconds() < end);
  traffic.check();
}

// Idle spells from too short for the clocks to fall to long enough for the lowest, so that they must keep changing.
void load_in_bursts(Bench& bench, double seconds) {
  Traffic traffic(bench);
  const double longest = std::min(2.0, seconds / 4);
  const double end = bench.seconds() + seconds;
  do {
    const double spell = longest / std::exp2(static_cast<double>(bench.random().below(9)));
    const Stopwatch burst;
    do {
      traffic.pass();
    } while (burst.seconds() < spell / 2);
    bench.idle(spell);
  } while (bench.seconds() < end);
  traffic.check();
}

Step computation(Range range, u32 rounds, u32 key) {
  Step step{Action::compute, range};
  step.order.turns = rounds;
  step.order.key = key;
  return step;
}

// A card draws most where memory and arithmetic are both at their limit: with the least work that slows the reads.
u32 balance_rounds(Bench& bench, Range piece) {
  constexpr u32 kMostRounds = 256;
  constexpr double kLongestLaunch = 0.02;
  const auto best_seconds = [&](u32 rounds) {
    return std::min(bench.launcher().run(computation(piece, rounds, 0)).seconds,
                    bench.launcher().run(computation(piece, rounds, 0)).seconds);
  };
  const double reading = best_seconds(0);
  u32 rounds = 1;
  for (; rounds < kMostRounds; rounds += (rounds + 3) / 4) {
    const Stopwatch watch;
    if (best_seconds(rounds) > 1.15 * reading || watch.seconds() > 2 * kLongestLaunch) break;
  }
  return rounds;
}

void compute_pass(Bench& bench, const Pattern& pattern, const std::vector<u64>& checksums, u32 rounds) {
  std::vector<Step> steps;
  for (const Range& piece : bench.pieces())
    steps.push_back(computation(piece, rounds, static_cast<u32>(bench.random().next())));
  auto expected = checksums.begin();
  bench.launcher().run(steps, [&](const Step& step, const Outcome& outcome) {
    if (outcome.checksum == *expected++) return;
    const Step check{Action::check, step.range, pattern};
    bench.settle(check, bench.launcher().run(check));
    if (!bench.reporter().has_errors_near(step.range)) bench.reporter().report_miscalculation();
  });
}

void load_with_arithmetic(Bench& bench, double seconds) {
  const Pattern pattern = random_pattern(bench.random());
  std::vector<u64> checksums;
  for (const Range& piece : bench.pieces())
    checksums.push_back(bench.launcher().run({Action::fill, piece, pattern}).checksum);
  const u32 rounds = balance_rounds(bench, bench.pieces().front());
  const double end = bench.seconds() + seconds;
  do {
    bench.check_time();
    compute_pass(bench, pattern, checksums, rounds);
  } while (bench.seconds() < end);
  bench.sweep({Action::check, bench.range(), pattern});
}

}  // namespace

Probe make_load(const Settings& settings) {
  const std::string kind = settings.choice("kind", {"traffic", "compute", "bursts"});
  const double time = settings.get("time", "60s", parse_seconds);
  return {20,
          [kind, time](Bench& bench) {
            constexpr double kLoadBatchSeconds = 0.02;
            bench.launcher().set_batch_seconds(kLoadBatchSeconds);
            if (kind == "traffic") load_with_traffic(bench, bench.phase_seconds(time));
            if (kind == "compute") load_with_arithmetic(bench, bench.phase_seconds(time));
            if (kind == "bursts") load_in_bursts(bench, bench.phase_seconds(time));
            bench.launcher().set_batch_seconds(Launcher::kUsualBatchSeconds);
          },
          time, kind == "compute" ? std::vector<std::string>{checks::kArithmetic} : std::vector<std::string>{}};
}

}  // namespace vramwalk
