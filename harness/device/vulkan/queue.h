#pragma once

#include "device/vulkan/allocator.h"

namespace vramwalk::vulkan {

// Runs short lists of commands, each after the last has finished, and proves that they ran.
class Queue {
 public:
  static constexpr u32 kMostCommands = 32;

  Queue(const Context& context, Allocator& allocator);

  // `record` is called for each of `count` commands. Returns the seconds that each took.
  std::vector<double> run(u32 count, const std::function<void(VkCommandBuffer, u32 index)>& record);

  // Without timestamps, commands are timed by the host, so they must come one at a time.
  [[nodiscard]] u32 batch_size() const { return timestamps_ ? kMostCommands : 1; }

 private:
  void barrier() const;
  void submit_and_wait();
  [[nodiscard]] std::vector<double> read_timestamps(u32 count) const;

  const Context& context_;
  VkQueue queue_ = nullptr;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = nullptr;
  Owned<VkFence> fence_;
  Owned<VkQueryPool> timestamps_;
  Allocation receipt_;
  u32 submissions_ = 0;
};

}  // namespace vramwalk::vulkan
