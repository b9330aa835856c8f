#pragma once

#include "core/result.h"

namespace vramwalk {

// Leaves in `gpus` one device for each card: CUDA's or HIP's where there is one, else Vulkan's.
void sort_out_vulkan(Inventory& inventory);

}  // namespace vramwalk
