#pragma once

#include <vector>

#include "model/device_info.h"

namespace vramwalk {

// The devices that CUDA would show, under the same names, without starting CUDA. Empty where only CUDA can tell: under
// MIG, where it ranks different models by their speed, and where NVML cannot describe every card.
std::vector<DeviceInfo> list_through_nvml();

}  // namespace vramwalk
