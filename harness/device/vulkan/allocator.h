#pragma once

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

  // What is left of the driver's budget.
  [[nodiscard]] u64 free_bytes() const;
  [[nodiscard]] u64 held_bytes() const { return held_bytes_; }
  Allocation on_device(u64 bytes);
  Allocation on_host(u64 bytes);

 private:
  Allocation allocate(u64 bytes, bool on_device);
  [[nodiscard]] std::optional<u32> memory_type(u32 allowed, bool on_device) const;

  const Context& context_;
  u64 held_bytes_ = 0;  // on the device
  u32 allocations_ = 0;
};

}  // namespace vramwalk::vulkan
