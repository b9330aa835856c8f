#include "device/vulkan/allocator.h"

namespace vramwalk::vulkan {

u64 Allocator::free_bytes() const {
  const Physical& physical = context_.physical();
  const bool is_discrete = physical.info.kind == MemoryKind::discrete;
  // Without a budget, what other programs hold is unknown, so a share stays free for them.
  const u64 heap = physical.info.memory_bytes;
  u64 free = subtract_or_zero(is_discrete ? heap - (heap / 16) : heap, held_bytes_);
  if (physical.has_budget) {
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 memory{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budget};
    context_.api().vkGetPhysicalDeviceMemoryProperties2(physical.handle, &memory);
    free = subtract_or_zero(budget.heapBudget[physical.main_heap],
                            std::max(budget.heapUsage[physical.main_heap], held_bytes_));
  }
  return free;
}

Allocation Allocator::on_device(u64 bytes) { return allocate(bytes, true); }

Allocation Allocator::on_host(u64 bytes) { return allocate(bytes, false); }

std::optional<u32> Allocator::memory_type(u32 allowed, bool on_device) const {
  constexpr VkMemoryPropertyFlags kMappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  constexpr VkMemoryPropertyFlags kOrdinary =
      kMappable | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  const Physical& physical = context_.physical();
  const VkMemoryPropertyFlags ideal = on_device ? VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT}
                                                : kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  std::optional<u32> chosen;
  for (u32 index = 0; index < physical.memory.memoryTypeCount; ++index) {
    const VkMemoryType& type = physical.memory.memoryTypes[index];
    const bool suits = on_device ? type.heapIndex == physical.main_heap : (type.propertyFlags & kMappable) == kMappable;
    if (((allowed >> index) & 1U) == 0 || !suits || (type.propertyFlags & ~kOrdinary) != 0) continue;
    if (type.propertyFlags == ideal) return index;
    if (!chosen) chosen = index;
  }
  return chosen;
}

Allocation Allocator::allocate(u64 bytes, bool on_device) {
  const Api& api = context_.api();
  const Physical& physical = context_.physical();
  if (bytes > physical.largest_allocation || allocations_ >= physical.limits.maxMemoryAllocationCount) return {};

  Allocation allocation{.bytes = bytes};
  allocation.buffer = VRAMWALK_CREATE(context_, Buffer,
                                      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = bytes,
                                       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                                VK_BUFFER_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs{};
  api.vkGetBufferMemoryRequirements(context_.device(), allocation.buffer.get(), &needs);
  const auto type = memory_type(needs.memoryTypeBits, on_device);
  if (!type) return {};

  const VkMemoryAllocateInfo wanted{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, *type};
  VkDeviceMemory memory = nullptr;
  const VkResult result = api.vkAllocateMemory(context_.device(), &wanted, nullptr, &memory);
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY) return {};
  check(result, "vkAllocateMemory");
  const u64 counted = on_device ? bytes : 0;
  held_bytes_ += counted;
  ++allocations_;
  allocation.memory = {memory, [this, counted](VkDeviceMemory handle) {
                         context_.api().vkFreeMemory(context_.device(), handle, nullptr);
                         held_bytes_ -= counted;
                         --allocations_;
                       }};

  check(api.vkBindBufferMemory(context_.device(), allocation.buffer.get(), memory, 0), "vkBindBufferMemory");
  void* mapped = nullptr;
  if (!on_device) check(api.vkMapMemory(context_.device(), memory, 0, VK_WHOLE_SIZE, 0, &mapped), "vkMapMemory");
  allocation.mapped = static_cast<std::byte*>(mapped);
  return allocation;
}

}  // namespace vramwalk::vulkan
