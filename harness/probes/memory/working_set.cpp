// Many live buffers, as a growing batch has: all are written before any is checked.
#include "base/text.h"
#include "probes/catalogue.h"
#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/reallocation.h"

namespace vramwalk {
namespace {

void test_working_sets(MemoryContext& context, u64 buffers) {
  Measured measured;
  for (const u64 parts : {16U, 8U, 4U, 2U, 1U}) {
    const u64 total = round_up(context.arena_bytes() / parts, kGranuleBytes);
    const std::vector<u64> sizes = mixed_sizes(total, buffers, context.random());
    context.emitter().begin_step(fmt::format("{} in {}", format_bytes(total), counted(sizes.size(), "buffer")));
    const u64 granted = hold_buffers(context, sizes);
    // Each allocation costs the driver a little, so the last one may not fit.
    if (granted + sizes.back() < total - (total / 50)) {
      context.emitter().report_problem(
          fmt::format("only {} of a working set of {} was granted", format_bytes(granted), format_bytes(total)));
    }
    if (const double gbps = fill_and_check(context, {0, granted}); gbps > 0)
      measured.measurements.push_back({"set of " + format_bytes(granted), gbps});
  }
  context.emitter().emit(measured);
}

}  // namespace

Probe make_working_set(const Settings& settings) {
  const u64 buffers = settings.number("buffers", 256, 1, 2048);
  return {8, [buffers](MemoryContext& context) { test_working_sets(context, buffers); }};
}

}  // namespace vramwalk
