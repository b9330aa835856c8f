#pragma once

#include "device/vulkan/heaps.h"
#include "device/vulkan/matrices.h"

namespace vramwalk::vulkan {

// What a device is and can do, before it is opened.
struct Physical {
  Physical(const Api& api, VkPhysicalDevice device, int ordinal);

  VkPhysicalDevice handle;
  DeviceInfo info;
  VkPhysicalDeviceLimits limits{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::vector<Heap> heaps;  // to test
  u64 largest_allocation = 0;
  std::optional<u32> queue_family;
  u32 timestamp_bits = 0;
  bool has_budget = false;
  bool has_8_bit_storage = false;
  bool has_16_bit_storage = false;
  bool has_fp16 = false;
  bool has_fp64 = false;
  u32 subgroup_threads = 0;                     // with which matrices are multiplied
  std::map<std::string, MatrixShape> matrices;  // by type
};

}  // namespace vramwalk::vulkan
