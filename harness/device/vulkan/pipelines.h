#pragma once

#include <span>

#include "device/commands.h"
#include "device/vulkan/allocator.h"

namespace vramwalk::vulkan {

// A place's handle is its allocation.
inline const Allocation& allocation_of(Place place) {
  return *reinterpret_cast<const Allocation*>(place.handle);  // NOLINT(performance-no-int-to-ptr)
}

// What a launch binds. It binds only its own range, so a buffer can be larger than a shader may reach.
using Bindings = std::array<VkDescriptorBufferInfo, 3>;
inline VkDescriptorBufferInfo binding_at(Place place, u64 bytes) {
  return {allocation_of(place).buffer.get(), place.offset, bytes};
}

// Compiles and launches the shaders of every family, which all have one layout.
class Pipelines {
 public:
  Pipelines(const Context& context, u32 slots);

  [[nodiscard]] const Physical& physical() const { return context_.physical(); }

  // The SPIR-V that suits this device. Empty where the build lacks it.
  [[nodiscard]] std::vector<u32> code_of(std::string_view family, std::string_view name) const;

  // `constants` are the shader's, by their ids. The first is the number of threads in a block.
  // With `is_one_subgroup`, they all run in step.
  [[nodiscard]] Owned<VkPipeline> compile(std::span<const u32> code, const std::vector<u32>& constants,
                                          bool is_one_subgroup = false) const;

  // Launches that are queued together take different slots.
  void launch(VkCommandBuffer commands, u32 slot, VkPipeline pipeline, const Bindings& buffers,
              std::span<const std::byte> arguments, u32 blocks) const;

 private:
  const Context& context_;
  Owned<VkDescriptorSetLayout> bindings_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkDescriptorPool> pool_;
  std::vector<VkDescriptorSet> sets_;
};

}  // namespace vramwalk::vulkan
