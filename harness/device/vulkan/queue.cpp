#include "device/vulkan/queue.h"

#include <cstring>

#include "device/device.h"

namespace vramwalk::vulkan {

Queue::Queue(const Context& context, Allocator& allocator) : context_(context) {
  context.api().vkGetDeviceQueue(context.device(), context.physical().queue_family.value_or(0), 0, &queue_);
  for (Submission& submission : submissions_) set_up(submission, allocator);
}

void Queue::set_up(Submission& submission, Allocator& allocator) const {
  submission.receipt = allocator.on_host(sizeof submission.number);
  if (!submission.receipt) throw std::runtime_error("the driver gives no host memory");
  std::memcpy(submission.receipt.mapped, &submission.number, sizeof submission.number);
  submission.pool = VRAMWALK_CREATE(context_, CommandPool,
                                    {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .queueFamilyIndex = context_.physical().queue_family.value_or(0)});
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, submission.pool.get(),
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(context_.api().vkAllocateCommandBuffers(context_.device(), &one, &submission.commands),
        "vkAllocateCommandBuffers");
  submission.fence = VRAMWALK_CREATE(context_, Fence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
  if (context_.physical().timestamp_bits == 0) return;
  submission.timestamps = VRAMWALK_CREATE(context_, QueryPool,
                                          {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                           .queryCount = kMostCommands + 1});
}

// It orders the commands of later submissions too.
void Queue::barrier(VkCommandBuffer commands) const {
  constexpr VkPipelineStageFlags kStages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  constexpr VkAccessFlags kWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  constexpr VkAccessFlags kReads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_HOST_READ_BIT;
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kWrites, kWrites | kReads};
  context_.api().vkCmdPipelineBarrier(commands, kStages, kStages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0,
                                      nullptr, 0, nullptr);
}

void Queue::record_commands(const Submission& submission, const Record& record) const {
  const Api& api = context_.api();
  VkCommandBuffer commands = submission.commands;
  VkQueryPool timestamps = submission.timestamps.get();
  check(api.vkResetCommandPool(context_.device(), submission.pool.get(), 0), "vkResetCommandPool");
  const VkCommandBufferBeginInfo once{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(api.vkBeginCommandBuffer(commands, &once), "vkBeginCommandBuffer");
  if (timestamps != nullptr) api.vkCmdResetQueryPool(commands, timestamps, 0, submission.count + 1);
  for (u32 index = 0; index <= submission.count; ++index) {
    if (timestamps != nullptr)
      api.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, index);
    if (index < submission.count) {
      record(commands, index, (submission.number % 2 * kMostCommands) + index);
    } else {
      api.vkCmdFillBuffer(commands, submission.receipt.buffer.get(), 0, sizeof submission.number, submission.number);
    }
    barrier(commands);
  }
  check(api.vkEndCommandBuffer(commands), "vkEndCommandBuffer");
}

void Queue::submit(u32 count, const Record& record, const Times& times) {
  Submission& previous = submissions_[last_number_ % 2];
  Submission& submission = submissions_[++last_number_ % 2];
  finish(submission);
  submission.number = last_number_;
  submission.count = count;
  record_commands(submission, record);

  submission.since_submitted = {};
  submission.times = times;
  const VkSubmitInfo work{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &submission.commands};
  const VkResult result = context_.api().vkQueueSubmit(queue_, 1, &work, submission.fence.get());
  if (result == VK_ERROR_DEVICE_LOST) {
    // RADV answers so to any submission that fails. It is the card's failure only if our earlier work failed too.
    finish(previous);
    // Windows resets a card for all its programs at once, so there the judge finds out whose doing it was.
    if (context_.physical().info.is_on_windows_desktop())
      throw DeviceFault("vkQueueSubmit returned VK_ERROR_DEVICE_LOST", DeviceFault::Kind::hang);
    throw std::runtime_error(
        "the driver gave the device up with no work of this test on it: it ran short of memory, or another program had "
        "the card reset");
  }
  check(result, "vkQueueSubmit");
  if (!submission.timestamps) finish(submission);
}

void Queue::wait(const Times& times) {
  for (const u32 number : {last_number_ - 1, last_number_}) {
    if (submissions_[number % 2].times == times) finish(submissions_[number % 2]);
  }
}

void Queue::finish(Submission& submission) const {
  if (!submission.times) return;
  const Api& api = context_.api();
  VkFence fence = submission.fence.get();
  // The deadline is the supervisor's.
  const Stopwatch watch;
  const VkResult result = api.vkWaitForFences(context_.device(), 1, &fence, VK_TRUE, ~u64{0});
  const bool was_done = std::memcmp(submission.receipt.mapped, &submission.number, sizeof submission.number) == 0;
  if (result == VK_ERROR_DEVICE_LOST || (result == VK_SUCCESS && !was_done)) {
    throw DeviceFault(result == VK_SUCCESS ? "the device was lost: a wait succeeded, but the work had not been done"
                                           : "vkWaitForFences returned VK_ERROR_DEVICE_LOST",
                      watch.seconds() > kHungWaitSeconds ? DeviceFault::Kind::hang : DeviceFault::Kind::fault);
  }
  check(result, "vkWaitForFences");
  const std::vector<double> seconds =
      submission.timestamps ? read_timestamps(submission) : std::vector{submission.since_submitted.seconds()};
  check(api.vkResetFences(context_.device(), 1, &fence), "vkResetFences");
  submission.times->insert(submission.times->end(), seconds.begin(), seconds.end());
  submission.times.reset();
}

std::vector<double> Queue::read_timestamps(const Submission& submission) const {
  std::vector<u64> ticks(submission.count + 1);
  check(context_.api().vkGetQueryPoolResults(context_.device(), submission.timestamps.get(), 0, submission.count + 1,
                                             ticks.size() * sizeof(u64), ticks.data(), sizeof(u64),
                                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "vkGetQueryPoolResults");
  const Physical& physical = context_.physical();
  const u64 valid = ~u64{0} >> (64 - physical.timestamp_bits);
  std::vector<double> seconds;
  for (u32 i = 0; i < submission.count; ++i)
    seconds.push_back(static_cast<double>((ticks[i + 1] - ticks[i]) & valid) * physical.limits.timestampPeriod / 1e9);
  return seconds;
}

}  // namespace vramwalk::vulkan
