// Finds ranges that read slowly.
#include "probes/catalogue.h"
#include "probes/rig/speeds.h"

namespace vramwalk {

Probe make_speed_map(const Settings& /*settings*/) {
  return {kSpeedTraffic,
          [](Bench& bench) { bench.reporter().emit(SpeedsMeasured{measure_speeds(bench, bench.range())}); },
          0,
          {checks::kSpeed}};
}

}  // namespace vramwalk
