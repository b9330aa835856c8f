// One buffer that ends below, across and above a boundary, with accesses of every width around it.
#include "probes/catalogue.h"
#include "probes/memory/rig/accesses.h"
#include "probes/memory/rig/one_buffer.h"
#include "probes/memory/rig/speeds.h"

namespace vramwalk {
namespace {

constexpr u64 kBelowBytes = 2 * kMiB;

void test_boundary(MemoryContext& context, u64 at) {
  context.emitter().begin_step("allocating");
  const u64 largest = find_largest_buffer(context);
  if (largest <= at) {
    context.emitter().report_problem(fmt::format("the largest buffer is {}, so the boundary at {} was not crossed",
                                                 format_bytes(largest), format_bytes(at)));
  }

  const u64 reach = std::clamp(round_down(at / 256, kMiB), kMiB, 16 * kMiB);
  Measured measured;
  u64 previous = 0;
  for (const auto& [side, wanted] :
       {std::pair{"below", at - kBelowBytes}, {"across", at + reach}, {"above", at + (8 * reach)}}) {
    const u64 bytes = std::min(wanted, largest);
    if (std::exchange(previous, bytes) == bytes) break;
    try_size(context, {{bytes}, largest}, [&, name = side](Range buffer) {
      const Range end = buffer.clipped_to({subtract_or_zero(bytes, 2 * reach), bytes});
      for (u32 width = 1; width <= kernels::kVectorBytes; width *= 2) {
        const std::string step = fmt::format("{}-width-{}", name, width);
        context.emitter().begin_step(step);
        try {
          if (const double gbps = test_access(context, {width, width}, end); gbps > 0)
            measured.measurements.push_back({step, gbps});
        } catch (const Unsupported& lack) {
          context.emitter().set_in_flight(std::nullopt);
          context.emitter().emit(Note{fmt::format("Width {} was skipped: {}", width, lack.what())});
        }
      }
    });
  }
  context.emitter().emit(measured);
}

}  // namespace

Probe make_boundary(const Settings& settings) {
  const u64 at = round_up(settings.get("at", "3.5GiB", parse_bytes), kGranuleBytes);
  settings.require(at >= 2 * kBelowBytes, "at", "it must be at least 4MiB");
  return {4 + (3 * kSpeedTraffic), [at](MemoryContext& context) { test_boundary(context, at); }};
}

}  // namespace vramwalk
