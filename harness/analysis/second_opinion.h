// A card through Vulkan, after CUDA or HIP.
#pragma once

#include "core/result.h"

namespace vramwalk {

// The same suite where the kernels did not load, or the tests that failed.
std::optional<TrialPlanned> through_vulkan(const DeviceResult& trial);

// Sets each trial through Vulkan against the one that it followed.
void weigh_vulkan_trials(Result& result);

}  // namespace vramwalk
