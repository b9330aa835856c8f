#pragma once

#include <array>

#include "device/vulkan/context.h"

namespace vramwalk::vulkan {

// One buffer over one allocation.
struct Allocation {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
  std::byte* mapped = nullptr;  // of host memory
  u64 bytes = 0;

  explicit operator bool() const { return memory != nullptr; }
};

// Allocations are empty where the memory is refused, and must not outlive this.
class Allocator {
 public:
  explicit Allocator(const Context& context) : context_(context) {}

  // What is left of the driver's budgets.
  [[nodiscard]] u64 free_bytes() const { return sum_of(free_by_heap(), std::identity{}); }
  // The same without the host's heap.
  [[nodiscard]] u64 free_local_bytes() const;
  [[nodiscard]] u64 held_bytes() const { return sum_of(held_by_heap_, std::identity{}); }
  [[nodiscard]] bool has_room(u64 bytes) const;
  // In the first heap that has the room.
  Allocation on_device(u64 bytes);
  Allocation on_host(u64 bytes);

 private:
  // For each of the heaps to test.
  [[nodiscard]] std::vector<u64> free_by_heap() const;
  // What an allocation of this size may take of that.
  [[nodiscard]] std::vector<u64> room_by_heap(u64 bytes) const;
  // Without a heap, it is memory for the host to use.
  Allocation allocate(u64 bytes, std::optional<u32> heap);
  [[nodiscard]] std::optional<u32> memory_type(u32 allowed, std::optional<u32> heap) const;

  const Context& context_;
  std::array<u64, VK_MAX_MEMORY_HEAPS> held_by_heap_{};
  u32 allocations_ = 0;
};

}  // namespace vramwalk::vulkan
