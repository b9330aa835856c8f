// Writes, waits and checks, in both polarities.
#include "probes/catalogue.h"
#include "probes/memory/rig/passes.h"

namespace vramwalk {
namespace {

void test_retention(MemoryContext& context, double wait) {
  const Pattern pattern = random_pattern(context.random());
  for (const Pattern& polarity : {pattern, flipped(pattern)}) {
    context.emitter().begin_step("write");
    sweep(context, {Action::fill, context.range(), polarity});
    // Only what was right before the wait can be put down to it. This also pushes the last writes out to DRAM.
    sweep(context, {Action::check, context.range(), polarity});
    context.emitter().begin_step("wait");
    context.idle(context.clock().phase_seconds(wait));
    context.emitter().begin_step("check");
    sweep(context, {Action::check, context.range(), polarity}, Signature::retention);
  }
}

}  // namespace

Probe make_retention(const Settings& settings) {
  const double wait = settings.get("wait", "60s", parse_seconds);
  return {6, [wait](MemoryContext& context) { test_retention(context, wait); }, 2 * wait, {checks::kRetention}};
}

}  // namespace vramwalk
