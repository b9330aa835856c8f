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
  Shaders(const Context& context, u32 slots);

  // Throws Unsupported.
  void require(const Walk& walk) const;
  // Launches that are queued together take different slots.
  void record(VkCommandBuffer commands, const Walk& walk, u32 slot) const;

 private:
  // An action, and for a streaming one whether the data is plain, for another its width if that is below a word's.
  using Variant = std::pair<kernels::Action, u32>;

  void compile(const std::string& image, const std::vector<Variant>& variants, u32 loads = kernels::kLoadsInFlight);

  const Context& context_;
  u32 resident_blocks_;
  Owned<VkDescriptorSetLayout> bindings_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkDescriptorPool> pool_;
  std::vector<VkDescriptorSet> sets_;
  std::map<std::pair<Variant, u32>, Owned<VkPipeline>> pipelines_;  // by variant and loads in flight
};

}  // namespace vramwalk::vulkan
