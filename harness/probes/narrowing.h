#pragma once

#include <vector>

#include "probes/rig/bench.h"

namespace vramwalk {

// Writes and reads each leg one small piece at a time, so that if the worker dies, what was in flight places the fault.
void scout(Bench& bench, const std::vector<Leg>& legs);

}  // namespace vramwalk
