// VK_KHR_cooperative_matrix, which is newer than Debian 12's headers. So its few declarations are here.
#pragma once

#include <map>
#include <string>

#include "device/vulkan/api.h"
#include "model/device_info.h"

namespace vramwalk::vulkan {

inline constexpr const char* kMatrixExtension = "VK_KHR_cooperative_matrix";

// VkPhysicalDeviceCooperativeMatrixFeaturesKHR.
struct MatrixFeatures {
  u32 sType = 1000506000;  // NOLINT(readability-identifier-naming): Vulkan's name
  void* pNext = nullptr;   // NOLINT(readability-identifier-naming)
  VkBool32 has_matrices = VK_FALSE;
  VkBool32 is_robust = VK_FALSE;
};

// Of one instruction: its result's rows and columns, and the products that each number sums.
struct MatrixShape {
  u32 rows = 0;
  u32 columns = 0;
  u32 terms = 0;
};

// Other drivers claim matrices without the hardware, have crashed when asked for them, or have reset the card.
bool has_sound_matrices(VkDriverId driver, MemoryKind kind);

// The largest instruction for each type that matrix.comp can use, by the type's name.
std::map<std::string, MatrixShape> find_matrix_shapes(const Api& api, VkPhysicalDevice device);

}  // namespace vramwalk::vulkan
