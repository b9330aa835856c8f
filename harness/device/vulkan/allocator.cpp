#include "device/vulkan/allocator.h"

namespace vramwalk::vulkan {

std::vector<u64> Allocator::free_by_heap() const {
  const Physical& physical = context_.physical();
  const bool is_discrete = physical.info.kind == MemoryKind::discrete;
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  VkPhysicalDeviceMemoryProperties2 memory{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budget};
  if (physical.has_budget) context_.api().vkGetPhysicalDeviceMemoryProperties2(physical.handle, &memory);
  return transformed(physical.heaps, [&](const Heap& heap) {
    // Without a budget, what other programs hold is unknown, so a share stays free for them.
    u64 limit = is_discrete ? heap.bytes - (heap.bytes / 16) : heap.bytes;
    if (physical.has_budget) limit = budget.heapBudget[heap.index];
    // The driver keeps its own commands and code in the small heap that the host can reach.
    const bool is_window = heap.is_local && &heap != physical.heaps.data();
    const u64 used = std::max(budget.heapUsage[heap.index], held_by_heap_.at(heap.index));
    return subtract_or_zero(limit, used + (is_window ? heap.bytes / 8 : 0));
  });
}

u64 Allocator::free_local_bytes() const {
  const std::vector<u64> free = free_by_heap();
  u64 local = 0;
  for (size_t i = 0; i < free.size(); ++i) local += context_.physical().heaps[i].is_local ? free[i] : 0;
  return local;
}

std::vector<u64> Allocator::room_by_heap(u64 bytes) const {
  const DeviceInfo& info = context_.physical().info;
  std::vector<u64> room = free_by_heap();
  if (info.kind != MemoryKind::discrete || room.size() == 1 || bytes < kDriverPageBytes) return room;
  // Until we have filled the small heap, what is to stay free stays in the large one. Otherwise the small one would be
  // all of that, and never be tested.
  if (room.back() >= kDriverPageBytes || held_by_heap_.at(context_.physical().heaps.back().index) == 0)
    room.front() = subtract_or_zero(room.front(), headroom_of_card(info));
  return room;
}

bool Allocator::has_room(u64 bytes) const { return std::ranges::max(room_by_heap(bytes)) >= bytes; }

Allocation Allocator::on_device(u64 bytes) {
  const std::vector<u64> room = room_by_heap(bytes);
  for (size_t i = 0; i < room.size(); ++i) {
    if (bytes > room[i]) continue;
    if (Allocation allocation = allocate(bytes, context_.physical().heaps[i].index)) return allocation;
  }
  return {};
}

Allocation Allocator::on_host(u64 bytes) { return allocate(bytes, std::nullopt); }

std::optional<u32> Allocator::memory_type(u32 allowed, std::optional<u32> heap) const {
  constexpr VkMemoryPropertyFlags kMappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  constexpr VkMemoryPropertyFlags kOrdinary =
      kMappable | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  const Physical& physical = context_.physical();
  const VkMemoryPropertyFlags ideal = heap ? VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT}
                                           : kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  std::optional<u32> chosen;
  for (u32 index = 0; index < physical.memory.memoryTypeCount; ++index) {
    const VkMemoryType& type = physical.memory.memoryTypes[index];
    const bool suits = heap ? type.heapIndex == heap : (type.propertyFlags & kMappable) == kMappable;
    if (((allowed >> index) & 1U) == 0 || !suits || (type.propertyFlags & ~kOrdinary) != 0) continue;
    if (type.propertyFlags == ideal) return index;
    if (!chosen) chosen = index;
  }
  return chosen;
}

Allocation Allocator::allocate(u64 bytes, std::optional<u32> heap) {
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
  const auto type = memory_type(needs.memoryTypeBits, heap);
  if (!type) return {};

  const VkMemoryAllocateInfo wanted{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, *type};
  VkDeviceMemory memory = nullptr;
  const VkResult result = api.vkAllocateMemory(context_.device(), &wanted, nullptr, &memory);
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY) return {};
  check(result, "vkAllocateMemory");
  const u64 counted = heap ? bytes : 0;
  u64& held = held_by_heap_.at(heap.value_or(0));
  held += counted;
  ++allocations_;
  allocation.memory = {memory, [this, counted, &held](VkDeviceMemory handle) {
                         context_.api().vkFreeMemory(context_.device(), handle, nullptr);
                         held -= counted;
                         --allocations_;
                       }};

  check(api.vkBindBufferMemory(context_.device(), allocation.buffer.get(), memory, 0), "vkBindBufferMemory");
  void* mapped = nullptr;
  if (!heap) check(api.vkMapMemory(context_.device(), memory, 0, VK_WHOLE_SIZE, 0, &mapped), "vkMapMemory");
  allocation.mapped = static_cast<std::byte*>(mapped);
  return allocation;
}

}  // namespace vramwalk::vulkan
