// A card through Vulkan, after CUDA or HIP.
#pragma once

#include "model/result.h"

namespace vramwalk {

// Why the trial should be repeated through Vulkan, if it should: its kernels did not load, or it failed.
std::optional<Purpose> reason_for_vulkan(const TrialResult& trial);

// Sets each trial through Vulkan against the one that it followed.
void compare_vulkan_trials(Result& result);

}  // namespace vramwalk
