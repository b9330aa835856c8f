// The heaps, all of which the software driver's one memory serves, and their defects.
#include "base/lists.h"
#include "base/stopwatch.h"
#include "stand_ins/system.h"
#include "stand_ins/vulkan/driver.h"

namespace vramwalk::sim::vulkan {
namespace {

// An allocation of a mebibyte or more. With `lag`, it counts against the budget until that long after it was freed.
struct Large {
  VkDeviceMemory memory = nullptr;
  u32 heap = 0;
  Range addresses;
  u32* words = nullptr;  // null where it is for the host's own use
  std::optional<Stopwatch> since_freed{};
};
std::vector<Large> large_allocations;

// The heaps lie one after another, and each is filled from its start.
u64 next_address(u32 heap) {
  u64 address = heap == kMainHeap ? 0 : heap_bytes(open_card(), kMainHeap);
  for (const Large& each : large_allocations) {
    if (each.heap == heap && each.words != nullptr && !each.since_freed)
      address = std::max(address, each.addresses.end);
  }
  return address;
}

void get_needs(VkDevice device, VkBuffer buffer, VkMemoryRequirements* needs) {
  REAL(vkGetBufferMemoryRequirements)(device, buffer, needs);
  needs->memoryTypeBits = ~0U;
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* callbacks,
                  VkDeviceMemory* memory) {
  const u32 heap = info->memoryTypeIndex;
  VkMemoryAllocateInfo real = *info;
  real.memoryTypeIndex = 0;
  const VkResult result = REAL(vkAllocateMemory)(device, &real, callbacks, memory);
  if (result != VK_SUCCESS || info->allocationSize < kMiB) return result;
  void* mapped = nullptr;
  REAL(vkMapMemory)(device, *memory, 0, VK_WHOLE_SIZE, 0, &mapped);
  REAL(vkUnmapMemory)(device, *memory);  // the software driver leaves it where it is
  const u64 address = next_address(heap);
  large_allocations.push_back({*memory, heap, {address, address + info->allocationSize}, static_cast<u32*>(mapped)});
  return result;
}

VkResult map(VkDevice device, VkDeviceMemory memory, u64 offset, u64 bytes, VkMemoryMapFlags flags, void** mapped) {
  for (Large& each : large_allocations) {
    if (each.memory == memory) each.words = nullptr;
  }
  return REAL(vkMapMemory)(device, memory, offset, bytes, flags, mapped);
}

void release(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* callbacks) {
  for (Large& each : large_allocations) {
    if (each.memory == memory && !each.since_freed) each.since_freed.emplace();
  }
  REAL(vkFreeMemory)(device, memory, callbacks);
}

}  // namespace

u64 used_bytes_of(u32 heap) {
  std::erase_if(large_allocations, [](const Large& each) {
    return each.since_freed && each.since_freed->seconds() >= open_card().lag_seconds;
  });
  return sum_of(large_allocations, [&](const Large& each) { return each.heap == heap ? each.addresses.size() : 0; });
}

// For the stand-in for Windows.
extern "C" u64 simulated_used_bytes() {
  return sum_of(large_allocations, [](const Large& each) {
    return each.words != nullptr && !each.since_freed ? each.addresses.size() : 0;
  });
}

void apply_defects() {
  if (open_card().has("full-clock") && !is_at_full_clock()) return;
  for (const Large& each : large_allocations) {
    for (const Defect& defect : open_card().defects) {
      if (each.words != nullptr && !each.since_freed && each.addresses.contains(defect.where.begin))
        each.words[(defect.where.begin - each.addresses.begin) / sizeof(u32)] |= defect.mask;
    }
  }
}

EntryPoints memory_entry_points() {
  return {IN_PLACE_OF(vkGetBufferMemoryRequirements, get_needs), IN_PLACE_OF(vkAllocateMemory, allocate),
          IN_PLACE_OF(vkMapMemory, map), IN_PLACE_OF(vkFreeMemory, release)};
}

}  // namespace vramwalk::sim::vulkan
