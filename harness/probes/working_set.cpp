// Many live buffers, as a growing batch has: all are written before any is checked.
#include <fmt/core.h>

#include "core/text.h"
#include "probes/catalogue.h"
#include "probes/rig/bench.h"
#include "probes/rig/mixed_sizes.h"

namespace vramwalk {
namespace {

void test_working_sets(Bench& bench, u64 buffers) {
  bench.ensure_checked();
  RatesMeasured measured;
  for (const u64 parts : {16U, 8U, 4U, 2U, 1U}) {
    const u64 total = round_up(bench.arena_bytes() / parts, kGranuleBytes);
    const std::vector<u64> sizes = mixed_sizes(total, buffers, bench.random());
    bench.reporter().begin_step(fmt::format("{} in {}", format_bytes(total), counted(sizes.size(), "buffer")));
    const u64 granted = bench.hold_buffers(sizes);
    // Each allocation costs the driver a little, so the last one may not fit.
    if (granted + sizes.back() < total - (total / 50)) {
      bench.report_problem(
          fmt::format("only {} of a working set of {} was granted", format_bytes(granted), format_bytes(total)));
    }
    if (const double gbps = bench.check_afresh({0, granted}); gbps > 0)
      measured.rates.push_back({"set of " + format_bytes(granted), gbps});
  }
  bench.reporter().emit(measured);
  bench.hold_arena();
}

}  // namespace

Probe make_working_set(const Settings& settings) {
  const u64 buffers = settings.number("buffers", 256, 1, 2048);
  return {8, [buffers](Bench& bench) { test_working_sets(bench, buffers); }};
}

}  // namespace vramwalk
