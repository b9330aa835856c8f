// Vulkan's loader, opened at run time, and an instance.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "base/range.h"

// Vulkan's structures are meant to be given only the fields that are not zero.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace vramwalk::vulkan {

// clang-format off
#define VRAMWALK_VULKAN_ENTRY_POINTS(X) \
  X(vkDestroyInstance) X(vkEnumeratePhysicalDevices) X(vkGetPhysicalDeviceProperties) \
  X(vkGetPhysicalDeviceProperties2) X(vkGetPhysicalDeviceFeatures2) X(vkGetPhysicalDeviceMemoryProperties2) \
  X(vkGetPhysicalDeviceQueueFamilyProperties) X(vkEnumerateDeviceExtensionProperties) X(vkCreateDevice) \
  X(vkDestroyDevice) X(vkGetDeviceQueue) X(vkCreateBuffer) X(vkDestroyBuffer) X(vkGetBufferMemoryRequirements) \
  X(vkAllocateMemory) X(vkFreeMemory) X(vkBindBufferMemory) X(vkMapMemory) X(vkCreateShaderModule) \
  X(vkDestroyShaderModule) X(vkCreateDescriptorSetLayout) X(vkDestroyDescriptorSetLayout) X(vkCreatePipelineLayout) \
  X(vkDestroyPipelineLayout) X(vkCreateComputePipelines) X(vkDestroyPipeline) X(vkCreateDescriptorPool) \
  X(vkDestroyDescriptorPool) X(vkAllocateDescriptorSets) X(vkUpdateDescriptorSets) X(vkCreateCommandPool) \
  X(vkDestroyCommandPool) X(vkResetCommandPool) X(vkAllocateCommandBuffers) X(vkBeginCommandBuffer) \
  X(vkEndCommandBuffer) X(vkCreateQueryPool) X(vkDestroyQueryPool) X(vkGetQueryPoolResults) X(vkCreateFence) \
  X(vkDestroyFence) X(vkResetFences) X(vkWaitForFences) X(vkQueueSubmit) X(vkCmdBindPipeline) \
  X(vkCmdBindDescriptorSets) X(vkCmdPushConstants) X(vkCmdDispatch) X(vkCmdCopyBuffer) X(vkCmdFillBuffer) \
  X(vkCmdPipelineBarrier) X(vkCmdResetQueryPool) X(vkCmdWriteTimestamp)
// clang-format on

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

// Throws DeviceFault for a lost device, and std::runtime_error for any other error.
void check(VkResult result, const char* call);

// The loader's functions, and the instance that they belong to.
struct Api {
  // Throws BackendUnavailable.
  Api();

  [[nodiscard]] std::vector<VkPhysicalDevice> physical_devices() const;

#define VRAMWALK_VULKAN_MEMBER(name) PFN_##name name = nullptr;
  VRAMWALK_VULKAN_ENTRY_POINTS(VRAMWALK_VULKAN_MEMBER)
#undef VRAMWALK_VULKAN_MEMBER
  PFN_vkGetInstanceProcAddr find = nullptr;  // for the functions of an extension
  Owned<VkInstance> instance;
};

// Structures that are linked through `pNext`, for one call to fill or to read.
class Chain {
 public:
  template <class Structure>
  void add(Structure& structure, bool is_wanted = true) {
    if (is_wanted) structure.pNext = std::exchange(first_, &structure);
  }

  [[nodiscard]] void* first() const { return first_; }

 private:
  void* first_ = nullptr;
};

// Vulkan's lists are asked for twice: for the count, then for the items.
template <class Item, class Ask>
std::vector<Item> list_of(Ask ask) {
  u32 count = 0;
  ask(&count, nullptr);
  std::vector<Item> items(count);
  ask(&count, items.data());
  items.resize(count);
  return items;
}

}  // namespace vramwalk::vulkan
