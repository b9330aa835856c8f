#pragma once

#include <map>

#include "device/vulkan/pipelines.h"

namespace vramwalk::vulkan {

// Every kernel of the memory that the device can run, compiled before any is timed.
class MemoryShaders {
 public:
  explicit MemoryShaders(const Pipelines& pipelines);

  // Throws Unsupported.
  void require(const Walk& walk) const;
  void record(VkCommandBuffer commands, const Walk& walk, u32 slot) const;

 private:
  // An action, and for a streaming one whether the data is plain, for another its width if that is below a word's.
  using Variant = std::pair<kernels::Action, u32>;

  void compile(const std::string& image, const std::vector<Variant>& variants, u32 loads = kernels::kLoadsInFlight);

  const Pipelines& pipelines_;
  std::map<std::pair<Variant, u32>, Owned<VkPipeline>> compiled_;  // by variant and loads in flight
};

}  // namespace vramwalk::vulkan
