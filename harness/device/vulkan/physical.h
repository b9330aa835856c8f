#pragma once

#include "device/vulkan/api.h"
#include "model/device_info.h"

namespace vramwalk::vulkan {

// What a device is and can do, before it is opened.
struct Physical {
  Physical(const Api& api, VkPhysicalDevice device, int ordinal);

  VkPhysicalDevice handle;
  DeviceInfo info;
  VkPhysicalDeviceLimits limits{};
  VkPhysicalDeviceMemoryProperties memory{};
  u32 lanes = 0;  // of a block
  u32 main_heap = 0;
  u64 largest_allocation = 0;
  std::optional<u32> queue_family;
  u32 timestamp_bits = 0;
  bool has_budget = false;
  bool has_8_bit_storage = false;
  bool has_16_bit_storage = false;
};

}  // namespace vramwalk::vulkan
