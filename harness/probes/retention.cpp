// Writes, waits and checks, in both polarities.
#include "probes/catalogue.h"
#include "probes/rig/bench.h"

namespace vramwalk {
namespace {

void test_retention(Bench& bench, double wait) {
  const Pattern pattern = random_pattern(bench.random());
  for (const Pattern& polarity : {pattern, flipped(pattern)}) {
    bench.reporter().begin_step("write");
    bench.sweep({Action::fill, bench.range(), polarity});
    // Only what was right before the wait can be put down to it. This also pushes the last writes out to DRAM.
    bench.sweep({Action::check, bench.range(), polarity});
    bench.reporter().begin_step("wait");
    bench.idle(bench.phase_seconds(wait));
    bench.reporter().begin_step("check");
    bench.sweep({Action::check, bench.range(), polarity}, Signature::retention);
  }
}

}  // namespace

Probe make_retention(const Settings& settings) {
  const double wait = settings.get("wait", "60s", parse_seconds);
  return {6, [wait](Bench& bench) { test_retention(bench, wait); }, 2 * wait, {checks::kRetention}};
}

}  // namespace vramwalk
