#pragma once

#include <map>

#include "device/vulkan/pipelines.h"

namespace vramwalk::vulkan {

// Every kernel of the chip that the device can run, under the name that it has in CUDA and HIP.
class ChipShaders {
 public:
  explicit ChipShaders(const Pipelines& pipelines);

  // Throws Unsupported.
  void require(const Launch& launch) const;
  // The launch's buffers are its records and its data, if it has any.
  void record(VkCommandBuffer commands, const Launch& launch, u32 slot) const;

 private:
  struct Kernel {
    Owned<VkPipeline> pipeline;
    bool has_block_for_each_wave = false;
  };

  void compile(const std::string& name, std::span<const u32> code, const std::vector<u32>& constants,
               bool has_block_for_each_wave = false);

  const Pipelines& pipelines_;
  std::map<std::string, Kernel> kernels_;
  std::map<std::string, std::string> lacks_;  // why a kernel is missing
};

}  // namespace vramwalk::vulkan
