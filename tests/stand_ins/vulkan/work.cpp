// The shaders, the card's clock and its queue. The software driver's real time would count as slow memory, so time
// follows from the bytes that each command moves.
#include <cstring>
#include <fstream>
#include <span>
#include <thread>

#include "base/stopwatch.h"
#include "kernels/chip/abi.h"
#include "os/files.h"
#include "stand_ins/vulkan/driver.h"

namespace vramwalk::sim::vulkan {
namespace {

// What a pipeline does.
struct Shader {
  bool is_of_chip = false;
  u32 action = 0;
};

bool is_chip_module = false;  // the latest, from which the next pipeline is made
std::map<VkPipeline, Shader> shaders;
Shader bound;
u64 bound_bytes = 0;
double nanoseconds = 0;
std::map<std::pair<VkQueryPool, u32>, u64> timestamps;
u64 submissions = 0;
Stopwatch since_work;

// The software driver has no SMIDNV, so that becomes SubgroupId.
void stand_in_for_unit_ids(std::span<u32> code) {
  constexpr u32 kCapability = (2U << 16U) | 17;
  constexpr u32 kBuiltInDecoration = (4U << 16U) | 71;
  for (size_t at = 5; at < code.size(); at += code[at] >> 16U) {
    if (code[at] == kCapability && code[at + 1] == 5373) code[at + 1] = 61;
    if (code[at] == kBuiltInDecoration && code[at + 2] == 11 && code[at + 3] == 5377) code[at + 3] = 40;
  }
}

VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks* callbacks,
                       VkShaderModule* module) {
  is_chip_module = std::string_view(reinterpret_cast<const char*>(info->pCode), info->codeSize).find("Records") !=
                   std::string_view::npos;
  std::vector<u32> code(info->pCode, info->pCode + (info->codeSize / sizeof(u32)));
  if (open_card().has("unit-ids")) stand_in_for_unit_ids(code);
  VkShaderModuleCreateInfo wanted = *info;
  wanted.pCode = code.data();
  return REAL(vkCreateShaderModule)(device, &wanted, callbacks, module);
}

VkResult create_pipelines(VkDevice device, VkPipelineCache cache, u32 count, const VkComputePipelineCreateInfo* info,
                          const VkAllocationCallbacks* callbacks, VkPipeline* pipeline) {
  const auto* const constants = static_cast<const u32*>(info->stage.pSpecializationInfo->pData);
  const bool takes_much_shared = is_chip_module && constants[2] > kKiB;
  if (takes_much_shared && open_card().calls.contains("vkCreateComputePipelines")) return VK_ERROR_UNKNOWN;
  const VkResult result = REAL(vkCreateComputePipelines)(device, cache, count, info, callbacks, pipeline);
  shaders[*pipeline] = {is_chip_module, constants[1]};
  return result;
}

void update_sets(VkDevice device, u32 count, const VkWriteDescriptorSet* writes, u32 copy_count,
                 const VkCopyDescriptorSet* copies) {
  bound_bytes = writes->pBufferInfo->range;
  REAL(vkUpdateDescriptorSets)(device, count, writes, copy_count, copies);
}

void bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
  bound = shaders.at(pipeline);
  REAL(vkCmdBindPipeline)(commands, point, pipeline);
}

// With `unit`, the first thread flips that bit in every launch of a chip kernel, and not only in the self-check.
void push_arguments(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages, u32 offset, u32 bytes,
                    const void* values) {
  kernels::ChipArguments arguments{};
  if (bound.is_of_chip && !open_card().odd_units.empty()) {
    std::memcpy(&arguments, values, sizeof arguments);
    if (arguments.planted == 0)
      arguments.planted = static_cast<u32>(open_card().odd_units.begin()->second.defects.at(0).mask);
    values = &arguments;
  }
  REAL(vkCmdPushConstants)(commands, layout, stages, offset, bytes, values);
}

void dispatch(VkCommandBuffer commands, u32 x, u32 y, u32 z) {
  constexpr double kChipNanoseconds = 2e6;
  const bool reads_and_writes = bound.action == kernels::kRewrite || bound.action == kernels::kCopy;
  nanoseconds += bound.is_of_chip ? kChipNanoseconds
                                  : static_cast<double>(bound_bytes) * (reads_and_writes ? 2 : 1) / open_card().gbps;
  REAL(vkCmdDispatch)(commands, x, y, z);
}

void copy(VkCommandBuffer commands, VkBuffer from, VkBuffer to, u32 count, const VkBufferCopy* regions) {
  nanoseconds += static_cast<double>(regions->size) / open_card().host_gbps;
  REAL(vkCmdCopyBuffer)(commands, from, to, count, regions);
}

void write_timestamp(VkCommandBuffer /*commands*/, VkPipelineStageFlagBits /*stage*/, VkQueryPool pool, u32 query) {
  constexpr double kLaunchNanoseconds = 1000;
  timestamps[{pool, query}] = static_cast<u64>(nanoseconds += kLaunchNanoseconds);
}

VkResult read_timestamps(VkDevice /*device*/, VkQueryPool pool, u32 first, u32 count, size_t /*bytes*/, void* results,
                         u64 /*stride*/, VkQueryResultFlags /*flags*/) {
  for (u32 i = 0; i < count; ++i) static_cast<u64*>(results)[i] = timestamps.at({pool, first + i}) % (u64{1} << 36U);
  return VK_SUCCESS;
}

VkResult submit(VkQueue queue, u32 count, const VkSubmitInfo* work, VkFence fence) {
  const CardSpec& card = open_card();
  since_work = {};
  if (!card.defects.empty()) {
    // Bits are set only while no earlier work runs.
    REAL(vkQueueWaitIdle)(queue);
    apply_defects();
  }
  static const bool was_lost_before = os::exists(card.once);
  if (++submissions <= card.lost || was_lost_before) return REAL(vkQueueSubmit)(queue, count, work, fence);
  const std::ofstream has_been_lost(card.once);
  if (card.has("refuses-submit")) return VK_ERROR_DEVICE_LOST;
  // A lost device may still signal its fences.
  return REAL(vkQueueSubmit)(queue, 0, work, fence);
}

VkResult wait_for_fences(VkDevice device, u32 count, const VkFence* fences, VkBool32 all, u64 timeout) {
  if (submissions > open_card().lost)
    std::this_thread::sleep_for(std::chrono::duration<double>(open_card().trap_seconds));
  const VkResult result = REAL(vkWaitForFences)(device, count, fences, all, timeout);
  since_work = {};
  return result;
}

}  // namespace

// For the stand-in for Windows.
extern "C" u64 simulated_idle_milliseconds() { return static_cast<u64>(1e3 * since_work.seconds()); }

EntryPoints work_entry_points() {
  return {IN_PLACE_OF(vkCreateShaderModule, create_module),
          IN_PLACE_OF(vkCreateComputePipelines, create_pipelines),
          IN_PLACE_OF(vkUpdateDescriptorSets, update_sets),
          IN_PLACE_OF(vkCmdBindPipeline, bind_pipeline),
          IN_PLACE_OF(vkCmdPushConstants, push_arguments),
          IN_PLACE_OF(vkCmdDispatch, dispatch),
          IN_PLACE_OF(vkCmdCopyBuffer, copy),
          IN_PLACE_OF(vkCmdWriteTimestamp, write_timestamp),
          IN_PLACE_OF(vkGetQueryPoolResults, read_timestamps),
          IN_PLACE_OF(vkQueueSubmit, submit),
          IN_PLACE_OF(vkWaitForFences, wait_for_fences)};
}

}  // namespace vramwalk::sim::vulkan
