// One thread follows loads that each depend on the last, which gives the latency of every bin.
#include "kernels/formulas.h"
#include "probes/catalogue.h"
#include "probes/rig/speeds.h"

namespace vramwalk {
namespace {

u64 expected_sum_of(const Step& chase) {
  u64 sum = 0;
  u32 word = chase.order.key;
  for (u32 hop = 0; hop < chase.order.turns; ++hop) {
    word = word_at(chase.pattern,
                   chase.range.begin + (u64{kernels::next_hop(word, hop, chase.vectors())} * kernels::kVectorBytes));
    sum += word;
  }
  return sum;
}

void measure_latencies(Bench& bench, u32 hops) {
  const Pattern pattern = random_pattern(bench.random());
  bench.reporter().begin_step("fill");
  bench.sweep({Action::fill, bench.range(), pattern});
  bench.sweep({Action::check, bench.range(), pattern});

  bench.reporter().begin_step("chase");
  LatenciesMeasured measured;
  for (const Range& bin : bins_of(bench, bench.range())) {
    Step chase{Action::chase, bin, pattern};
    chase.order.width = kernels::kWordBytes;
    chase.order.turns = hops;
    chase.order.key = static_cast<u32>(bench.random().next());
    const Outcome outcome = bench.launcher().run(chase);
    if (outcome.checksum != expected_sum_of(chase)) bench.locate_errors(bin, pattern);
    measured.bins.push_back({bin, outcome.seconds * 1e9 / hops});
  }
  bench.reporter().emit(measured);
}

}  // namespace

Probe make_chase(const Settings& settings) {
  // At a microsecond each, the most still makes a launch of well under 100 ms.
  const auto hops = static_cast<u32>(settings.number("hops", 2048, 16, 32768));
  return {2, [hops](Bench& bench) { measure_latencies(bench, hops); }};
}

}  // namespace vramwalk
