#include "device/vulkan/context.h"

#include <stdexcept>

namespace vramwalk::vulkan {

Context::Context(const Api& api, const Physical& physical) : api_(api), physical_(physical) {
  if (!physical.queue_family) throw std::runtime_error("this device has no compute queue");
  constexpr float kPriority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = *physical.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &kPriority};
  const auto flag = [](bool is_set) { return is_set ? VK_TRUE : VK_FALSE; };
  const bool has_matrices = !physical.matrices.empty();
  VkPhysicalDevice8BitStorageFeatures bytes{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, nullptr, VK_TRUE};
  VkPhysicalDevice16BitStorageFeatures halves{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, nullptr,
                                              flag(physical.has_16_bit_storage)};
  VkPhysicalDeviceShaderFloat16Int8Features small{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
                                                  nullptr, VK_TRUE, flag(has_matrices)};
  VkPhysicalDeviceShaderSMBuiltinsFeaturesNV units{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_FEATURES_NV,
                                                   nullptr, VK_TRUE};
  VkPhysicalDeviceVulkanMemoryModelFeatures model{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES,
                                                  nullptr, VK_TRUE, VK_TRUE};
  VkPhysicalDeviceSubgroupSizeControlFeatures groups{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES,
      .subgroupSizeControl = VK_TRUE,
      .computeFullSubgroups = VK_TRUE};
  MatrixFeatures matrices{.has_matrices = VK_TRUE};
  const VkPhysicalDeviceFeatures core{.shaderFloat64 = flag(physical.has_fp64)};

  Chain features;
  std::vector<const char*> extensions;
  const auto enable = [&](bool is_wanted, const char* extension, auto& its_features) {
    features.add(its_features, is_wanted);
    if (is_wanted) extensions.push_back(extension);
  };
  features.add(halves);
  enable(physical.has_8_bit_storage, VK_KHR_8BIT_STORAGE_EXTENSION_NAME, bytes);
  enable(physical.has_fp16, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, small);
  enable(physical.info.has_unit_ids, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME, units);
  enable(has_matrices, VK_KHR_VULKAN_MEMORY_MODEL_EXTENSION_NAME, model);
  enable(has_matrices, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, groups);
  enable(has_matrices, kMatrixExtension, matrices);
  if (physical.has_budget) extensions.push_back(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  const VkDeviceCreateInfo wanted{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = features.first(),
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<u32>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data(),
                                  .pEnabledFeatures = &core};
  VkDevice device = nullptr;
  check(api.vkCreateDevice(physical.handle, &wanted, nullptr, &device), "vkCreateDevice");
  device_ = {device, [destroy = api.vkDestroyDevice](VkDevice handle) { destroy(handle, nullptr); }};
}

}  // namespace vramwalk::vulkan
