#include "device/vulkan/queue.h"

#include <cstring>

#include "core/stopwatch.h"
#include "device/device.h"

namespace vramwalk::vulkan {

Queue::Queue(const Context& context, Allocator& allocator)
    : context_(context), receipt_(allocator.on_host(sizeof(u32))) {
  if (!receipt_) throw std::runtime_error("the driver gives no host memory");
  std::memcpy(receipt_.mapped, &submissions_, sizeof submissions_);
  const u32 family = context.physical().queue_family.value_or(0);
  context.api().vkGetDeviceQueue(context.device(), family, 0, &queue_);
  pool_ = VRAMWALK_CREATE(context, CommandPool,
                          {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family});
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_.get(),
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(context.api().vkAllocateCommandBuffers(context.device(), &one, &commands_), "vkAllocateCommandBuffers");
  fence_ = VRAMWALK_CREATE(context, Fence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
  if (context.physical().timestamp_bits == 0) return;
  timestamps_ = VRAMWALK_CREATE(context, QueryPool,
                                {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                 .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                 .queryCount = kMostCommands + 1});
}

void Queue::barrier() const {
  constexpr VkPipelineStageFlags kStages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  constexpr VkAccessFlags kWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  constexpr VkAccessFlags kReads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_HOST_READ_BIT;
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kWrites, kWrites | kReads};
  context_.api().vkCmdPipelineBarrier(commands_, kStages, kStages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0,
                                      nullptr, 0, nullptr);
}

std::vector<double> Queue::run(u32 count, const std::function<void(VkCommandBuffer, u32 index)>& record) {
  const Api& api = context_.api();
  check(api.vkResetCommandPool(context_.device(), pool_.get(), 0), "vkResetCommandPool");
  const VkCommandBufferBeginInfo once{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(api.vkBeginCommandBuffer(commands_, &once), "vkBeginCommandBuffer");
  if (timestamps_) api.vkCmdResetQueryPool(commands_, timestamps_.get(), 0, count + 1);
  for (u32 index = 0; index <= count; ++index) {
    if (timestamps_) api.vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(), index);
    if (index < count) {
      record(commands_, index);
    } else {
      api.vkCmdFillBuffer(commands_, receipt_.buffer.get(), 0, sizeof submissions_, ++submissions_);
    }
    barrier();
  }
  check(api.vkEndCommandBuffer(commands_), "vkEndCommandBuffer");

  const Stopwatch watch;
  submit_and_wait();
  return timestamps_ ? read_timestamps(count) : std::vector(count, watch.seconds() / count);
}

void Queue::submit_and_wait() {
  const Api& api = context_.api();
  VkFence fence = fence_.get();
  const VkSubmitInfo submission{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  check(api.vkQueueSubmit(queue_, 1, &submission, fence), "vkQueueSubmit");
  // The deadline is the supervisor's.
  check(api.vkWaitForFences(context_.device(), 1, &fence, VK_TRUE, ~u64{0}), "vkWaitForFences");
  if (std::memcmp(receipt_.mapped, &submissions_, sizeof submissions_) != 0) {
    throw DeviceFault("the device was lost: a wait succeeded, but the work had not been done", false);
  }
  check(api.vkResetFences(context_.device(), 1, &fence), "vkResetFences");
}

std::vector<double> Queue::read_timestamps(u32 count) const {
  std::vector<u64> ticks(count + 1);
  check(context_.api().vkGetQueryPoolResults(context_.device(), timestamps_.get(), 0, count + 1,
                                             ticks.size() * sizeof(u64), ticks.data(), sizeof(u64),
                                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "vkGetQueryPoolResults");
  const Physical& physical = context_.physical();
  const u64 valid = ~u64{0} >> (64 - physical.timestamp_bits);
  std::vector<double> seconds;
  for (u32 i = 0; i < count; ++i)
    seconds.push_back(static_cast<double>((ticks[i + 1] - ticks[i]) & valid) * physical.limits.timestampPeriod / 1e9);
  return seconds;
}

}  // namespace vramwalk::vulkan
