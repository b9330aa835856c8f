// Writes, waits and checks, in both polarities.
#include "probes/catalogue.h"
#include "probes/memory/rig/passes.h"

namespace vramwalk {
namespace {

// After some idle seconds a driver may switch the card off, and the data would wait in the host's RAM.
void wait_awake(MemoryContext& context, double seconds) {
  constexpr double kLongestSleep = 0.5;
  for (const double end = context.clock().seconds() + seconds; context.clock().seconds() < end;) {
    context.emitter().in_flight({}, [&] { context.counters().keep_awake(); });
    context.idle(std::min(kLongestSleep, end - context.clock().seconds()));
  }
}

void test_retention(MemoryContext& context, double wait) {
  const Pattern pattern = random_pattern(context.random());
  for (const Pattern& polarity : {pattern, flipped(pattern)}) {
    context.emitter().begin_step("write");
    sweep(context, {Action::fill, context.range(), polarity});
    // Only what was right before the wait can be put down to it. This also pushes the last writes out to DRAM.
    sweep(context, {Action::check, context.range(), polarity});
    context.emitter().begin_step("wait");
    wait_awake(context, context.clock().phase_seconds(wait));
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
