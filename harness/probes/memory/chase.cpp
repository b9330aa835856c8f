// One thread follows loads that each depend on the last, which gives the latency of every bin.
#include "kernels/memory/formulas.h"
#include "probes/catalogue.h"
#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/speeds.h"

namespace vramwalk {
namespace {

u64 expected_sum_of(const Step& chase) {
  u64 sum = 0;
  u32 word = chase.order.key;
  for (u32 hop = 0; hop < chase.order.accesses; ++hop) {
    word = word_at(chase.pattern,
                   chase.range.begin + (u64{kernels::next_hop(word, hop, chase.vectors())} * kernels::kVectorBytes));
    sum += word;
  }
  return sum;
}

void measure_latencies(MemoryContext& context, u32 hops) {
  context.emitter().begin_step("fill");
  const Pattern pattern = fill_with_new_data(context, context.range());
  sweep(context, {Action::check, context.range(), pattern});

  context.emitter().begin_step("chase");
  LatenciesMeasured measured;
  for (const Range& bin : bins_of(context, context.range())) {
    Step chase{Action::chase, bin, pattern};
    chase.order.width = kernels::kWordBytes;
    chase.order.accesses = hops;
    chase.order.key = static_cast<u32>(context.random().next());
    const Outcome outcome = context.launcher().run(chase);
    if (outcome.checksum != expected_sum_of(chase)) locate_errors(context, bin, pattern);
    measured.bins.push_back({bin, outcome.seconds * 1e9 / hops});
  }
  context.emitter().emit(measured);
}

}  // namespace

Probe make_chase(const Settings& settings) {
  // At a microsecond each, the most still makes a launch of well under 100 ms.
  const auto hops = static_cast<u32>(settings.number("hops", 2048, 16, 32768));
  return {2, [hops](MemoryContext& context) { measure_latencies(context, hops); }};
}

}  // namespace vramwalk
