// Finds ranges that read slowly.
#include "probes/catalogue.h"
#include "probes/memory/rig/speeds.h"

namespace vramwalk {

Probe make_speed_map(const Settings& /*settings*/) {
  return {kSpeedTraffic,
          [](MemoryContext& context) {
            context.emitter().emit(
                SpeedsMeasured{measure_speeds(context, context.range(), random_pattern(context.random()))});
          },
          0,
          {checks::kSpeed}};
}

}  // namespace vramwalk
