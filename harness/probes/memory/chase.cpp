// One thread follows loads that each depend on the last, which gives the latency of every bin.
#include "probes/catalogue.h"
#include "probes/memory/rig/curves.h"
#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/speeds.h"

namespace vramwalk {
namespace {

void measure_latencies(MemoryContext& context, u32 hops) {
  context.emitter().begin_step("fill");
  const Pattern pattern = fill_with_new_data(context, context.range());
  sweep(context, {Action::check, context.range(), pattern});

  context.emitter().begin_step("chase");
  LatenciesMeasured measured;
  for (const Range& bin : bins_of(context, context.range())) {
    const Step chase = chase_over(bin, kernels::kVectorBytes, hops, context.random());
    measured.bins.push_back({bin, 1e9 * run_chase(context, chase, pattern)});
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
