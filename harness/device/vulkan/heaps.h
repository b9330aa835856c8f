// Which of a device's heaps hold the memory to test.
#pragma once

#include "device/vulkan/api.h"
#include "model/device_info.h"

namespace vramwalk::vulkan {

// One of them.
struct Heap {
  u32 index = 0;
  u64 bytes = 0;
  bool is_local = true;  // and not the host's RAM, which only an integrated GPU takes
};

// In the order in which they are filled: the local ones, from the largest on, and then the host's.
std::vector<Heap> heaps_to_test(const VkPhysicalDeviceMemoryProperties& memory, const DeviceInfo& device);

}  // namespace vramwalk::vulkan
