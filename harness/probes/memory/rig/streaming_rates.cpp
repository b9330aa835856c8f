#include "probes/memory/rig/streaming_rates.h"

#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/transfers.h"
#include "probes/memory/rig/tuning.h"

namespace vramwalk {
namespace {

TimedPass prepare_kernel(MemoryContext& context, Action action, Range range, bool from_dram) {
  const Pattern pattern = fill_with_new_data(context, range);
  const u32 flip = action == Action::rewrite ? kAllBits : 0;
  return [&context, pass = Step{action, range, pattern, flip, false, from_dram}]() mutable {
    const std::vector<double> seconds = timed_sweep(context, pass);
    pass.pattern = flipped(pass.pattern, pass.flip);
    return seconds;
  };
}

}  // namespace

TimedPass in_shapes(MemoryContext& context, const ShapeChoice& shapes, const TimedPass& pass) {
  return [&context, shapes, pass] {
    const ShapeChoice before = context.launcher().shapes();
    context.launcher().set_shapes(shapes);
    const std::vector<double> seconds = pass();
    context.launcher().set_shapes(before);
    return seconds;
  };
}

std::vector<StreamingRate> streaming_rates(MemoryContext& context, Range range, bool from_dram) {
  const u64 bytes = total_bytes(context.pieces(range));
  const auto kernel = [&](Action action) {
    return [&context, action, range, from_dram] { return prepare_kernel(context, action, range, from_dram); };
  };
  // As a baseline, the plain read is the best that any shape reaches.
  const auto best_read = [&context, read = kernel(Action::read)] {
    const LaunchShape shape = find_fastest_read_shape(context);
    return in_shapes(context, {shape, shape}, read());
  };
  const auto by_driver = [&](std::vector<double> (*work)(MemoryContext&, Range)) {
    return [&context, range, work]() -> TimedPass {
      fill_with_new_data(context, range);
      return [&context, range, work] { return work(context, range); };
    };
  };
  return {{"fill", "driver-memset", bytes, kernel(Action::fill)},
          {"check", "read", bytes, kernel(Action::check)},
          {"check-and-rewrite", "driver-copy", 2 * bytes, kernel(Action::rewrite)},
          {"checksum", "read", bytes, kernel(Action::checksum)},
          {"read", "read", bytes, best_read},
          {"driver-copy", "driver-copy", bytes, by_driver(driver_copy)},
          {"driver-memset", "driver-memset", bytes, by_driver(driver_memset)}};
}

}  // namespace vramwalk
