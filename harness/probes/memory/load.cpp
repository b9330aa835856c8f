// Loads that last for a time: full-rate traffic, arithmetic that heats the card, and bursts between idle times.
#include <cmath>

#include "probes/catalogue.h"
#include "probes/memory/heater.h"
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
      pattern_ = fill_with_new_data(context_, context_.range());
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
    context.emitter().emit(LoadMeasured{best, stretch.seconds()});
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

// At part load a card is under no limit of power or heat, and so runs at its highest clocks.
void load_in_part(MemoryContext& context, double seconds) {
  Heater heater(context);
  const double end = context.clock().seconds() + seconds;
  do {
    const double busy_share = 0.3 + (0.1 * static_cast<double>(context.random().below(5)));
    const Stopwatch stretch;
    do {
      context.idle(heater.step() * (1 - busy_share) / busy_share);
    } while (stretch.seconds() < std::min(2.0, seconds / 8));
  } while (context.clock().seconds() < end);
  heater.finish();
}

void load_with_arithmetic(MemoryContext& context, double seconds) {
  Heater heater(context);
  const double end = context.clock().seconds() + seconds;
  do {
    heater.step();
  } while (context.clock().seconds() < end);
  heater.finish();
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
            if (kind != "bursts") return;
            load_in_bursts(context, context.clock().phase_seconds(time) / 2);
            context.emitter().begin_step("part load");
            load_in_part(context, context.clock().phase_seconds(time) / 2);
          },
          time, kind == "compute" ? std::vector<std::string>{checks::kArithmetic} : std::vector<std::string>{}};
}

}  // namespace vramwalk
