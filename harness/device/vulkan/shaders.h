#pragma once

#include <map>

#include "device/device.h"
#include "device/vulkan/allocator.h"

namespace vramwalk::vulkan {

// A place's handle is its allocation.
inline const Allocation& allocation_of(Place place) {
  return *reinterpret_cast<const Allocation*>(place.handle);  // NOLINT(performance-no-int-to-ptr)
}

// Every kernel that the device can run, compiled before any is timed.
class Shaders {
 public:
  Shaders(const Context& context, u32 slots, const LaunchShape& shape);

  // Throws Unsupported.
  void require(const Walk& walk) const;
  // Launches that are queued together take different slots.
  void record(VkCommandBuffer commands, const Walk& walk, u32 slot) const;

 private:
  // An action, and for a streaming one whether the data is plain, for another its width if that is below a word's.
  using Variant = std::pair<kernels::Action, u32>;

  void compile(const std::string& image, const std::vector<Variant>& variants);

  const Context& context_;
  u32 lanes_;
  u32 resident_blocks_;
  Owned<VkDescriptorSetLayout> bindings_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkDescriptorPool> pool_;
  std::vector<VkDescriptorSet> sets_;
  std::map<Variant, Owned<VkPipeline>> pipelines_;
};

}  // namespace vramwalk::vulkan
