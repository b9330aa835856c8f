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
  VkPhysicalDevice8BitStorageFeatures bytes{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, nullptr, VK_TRUE};
  const VkPhysicalDevice16BitStorageFeatures halves{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES,
                                                    physical.has_8_bit_storage ? &bytes : nullptr,
                                                    static_cast<VkBool32>(physical.has_16_bit_storage)};
  std::vector<const char*> extensions;
  if (physical.has_8_bit_storage) extensions.push_back(VK_KHR_8BIT_STORAGE_EXTENSION_NAME);
  if (physical.has_budget) extensions.push_back(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  const VkDeviceCreateInfo wanted{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &halves,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<u32>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  VkDevice device = nullptr;
  check(api.vkCreateDevice(physical.handle, &wanted, nullptr, &device), "vkCreateDevice");
  device_ = {device, [destroy = api.vkDestroyDevice](VkDevice handle) { destroy(handle, nullptr); }};
}

}  // namespace vramwalk::vulkan
