// The rate of each kernel, beside a plain read and the driver's own memset and copy over the same memory.
#include "probes/catalogue.h"
#include "probes/memory/rig/speeds.h"
#include "probes/memory/rig/streaming_rates.h"

namespace vramwalk {
namespace {

constexpr int kRepeats = 4;

void measure_rates(MemoryContext& context) {
  Measured measured;
  for (const StreamingRate& rate : streaming_rates(context, context.range(), true)) {
    context.emitter().begin_step(rate.name);
    std::vector<std::vector<double>> passes(kRepeats);
    std::ranges::generate(passes, rate.prepare());
    measured.measurements.push_back(best_rate(rate.name, rate.bytes, passes));
  }
  context.emitter().emit(measured);
}

}  // namespace

Probe make_rates(const Settings& /*settings*/) { return {(8 * kRepeats) + 7, measure_rates}; }

}  // namespace vramwalk
