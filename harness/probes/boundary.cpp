// One buffer that ends below, across and above a boundary, with accesses of every width around it.
#include <fmt/core.h>

#include "probes/catalogue.h"
#include "probes/rig/accesses.h"
#include "probes/rig/one_buffer.h"
#include "probes/rig/speeds.h"

namespace vramwalk {
namespace {

constexpr u64 kBelowBytes = 2 * kMiB;

void test_boundary(Bench& bench, u64 at) {
  bench.ensure_checked();
  bench.reporter().begin_step("allocating");
  const u64 largest = find_largest_buffer(bench);
  if (largest <= at) {
    bench.report_problem(fmt::format("the largest buffer is {}, so the boundary at {} was not crossed",
                                     format_bytes(largest), format_bytes(at)));
  }

  const u64 reach = std::clamp(round_down(at / 256, kMiB), kMiB, 16 * kMiB);
  RatesMeasured measured;
  u64 previous = 0;
  for (const auto& [side, wanted] :
       {std::pair{"below", at - kBelowBytes}, {"across", at + reach}, {"above", at + (8 * reach)}}) {
    const u64 bytes = std::min(wanted, largest);
    if (std::exchange(previous, bytes) == bytes) break;
    try_size(bench, {{bytes}, largest}, [&, name = side](Range buffer) {
      const Range end = buffer.clipped_to({subtract_or_zero(bytes, 2 * reach), bytes});
      for (u32 width = 1; width <= kernels::kVectorBytes; width *= 2) {
        const std::string step = fmt::format("{}-width-{}", name, width);
        bench.reporter().begin_step(step);
        try {
          if (const double gbps = test_access(bench, {width, width}, end); gbps > 0)
            measured.rates.push_back({step, gbps});
        } catch (const Unsupported& lack) {
          bench.reporter().set_in_flight(std::nullopt);
          bench.reporter().emit(Note{fmt::format("Width {} was skipped: {}", width, lack.what())});
        }
      }
    });
  }
  bench.reporter().emit(measured);
  bench.hold_arena();
}

}  // namespace

Probe make_boundary(const Settings& settings) {
  const u64 at = round_up(settings.get("at", "3.5GiB", parse_bytes), kGranuleBytes);
  settings.require(at >= 2 * kBelowBytes, "at", "it must be at least 4MiB");
  return {4 + (3 * kSpeedTraffic), [at](Bench& bench) { test_boundary(bench, at); }};
}

}  // namespace vramwalk
