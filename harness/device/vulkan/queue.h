#pragma once

#include <array>
#include <memory>

#include "base/stopwatch.h"
#include "device/vulkan/allocator.h"

namespace vramwalk::vulkan {

// Runs short lists of commands, each after the last has finished, and proves that they ran.
// The next list can be queued while one runs.
class Queue {
 public:
  static constexpr u32 kMostCommands = 32;
  static constexpr u32 kSlots = 2 * kMostCommands;

  // The seconds that each command took. It grows as they are waited for.
  using Times = std::shared_ptr<std::vector<double>>;
  // No two commands that are queued at one time get the same `slot`.
  using Record = std::function<void(VkCommandBuffer, u32 index, u32 slot)>;

  Queue(const Context& context, Allocator& allocator);

  // `record` is called for each of `count` commands.
  void submit(u32 count, const Record& record, const Times& times);
  // For every list that was submitted with `times`.
  void wait(const Times& times);

  // Whether work may still use its memory. After a failure, that is for ever.
  [[nodiscard]] bool is_busy() const { return submissions_[0].times || submissions_[1].times; }

  // Without timestamps, commands are timed by the host, so they must come one at a time.
  [[nodiscard]] u32 batch_size() const { return submissions_[0].timestamps ? kMostCommands : 1; }

 private:
  struct Submission {
    Owned<VkCommandPool> pool;
    VkCommandBuffer commands = nullptr;
    Owned<VkFence> fence;
    Owned<VkQueryPool> timestamps;
    Allocation receipt;  // the last command writes `number` there
    u32 number = 0;
    u32 count = 0;
    Stopwatch since_submitted;
    Times times;  // null unless it is open
  };

  void set_up(Submission& submission, Allocator& allocator) const;
  void record_commands(const Submission& submission, const Record& record) const;
  void barrier(VkCommandBuffer commands) const;
  void finish(Submission& submission) const;
  [[nodiscard]] std::vector<double> read_timestamps(const Submission& submission) const;

  const Context& context_;
  VkQueue queue_ = nullptr;
  std::array<Submission, 2> submissions_;  // by the parity of their numbers
  u32 last_number_ = 0;
};

}  // namespace vramwalk::vulkan
