// The rate of each kernel, beside a plain read and the driver's own memset and copy over the same memory.
#include "probes/catalogue.h"
#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/speeds.h"
#include "probes/memory/rig/transfers.h"
#include "probes/memory/rig/tuning.h"

namespace vramwalk {
namespace {

constexpr int kRepeats = 4;

void measure_rates(MemoryContext& context) {
  Measured measured;
  const u64 bytes = total_bytes(context.pieces());
  const auto measure = [&](const char* name, u64 moved, const std::function<std::vector<double>()>& pass) {
    context.emitter().begin_step(name);
    std::vector<std::vector<double>> passes(kRepeats);
    std::ranges::generate(passes, pass);
    measured.measurements.push_back(best_rate(name, moved, passes));
  };
  Pattern pattern = random_pattern(context.random());
  const auto kernel = [&](Action action) {
    return [&context, &pattern, action] {
      const Step pass{action, context.range(), pattern, action == Action::rewrite ? kAllBits : 0};
      pattern = flipped(pattern, pass.flip);
      return timed_sweep(context, pass);
    };
  };

  measure("fill", bytes, kernel(Action::fill));
  measure("check", bytes, kernel(Action::check));
  measure("check-and-rewrite", 2 * bytes, kernel(Action::rewrite));
  measure("checksum", bytes, kernel(Action::checksum));
  // As a baseline, the plain read is the best that any shape reaches.
  const LaunchShape in_use = context.launcher().shape();
  context.launcher().set_shape(find_fastest_shape(context, std::array{Action::read}));
  measure("read", bytes, kernel(Action::read));
  context.launcher().set_shape(in_use);
  measure("driver-copy", bytes, [&] { return driver_copy(context, context.range()); });
  measure("driver-memset", bytes, [&] { return driver_memset(context, context.range()); });
  context.emitter().emit(measured);
}

}  // namespace

Probe make_rates(const Settings& /*settings*/) { return {8 * kRepeats, measure_rates}; }

}  // namespace vramwalk
