#pragma once

#include "stand_ins/card_spec.h"

namespace vramwalk::sim {

// Those of SIMULATED_CUDA, SIMULATED_HIP and SIMULATED_VULKAN, by their bus.
const std::map<int, CardSpec>& windows_cards();

}  // namespace vramwalk::sim
