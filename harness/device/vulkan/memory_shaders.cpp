#include "device/vulkan/memory_shaders.h"

#include "device/device.h"
#include "device/images.h"

namespace vramwalk::vulkan {
namespace {

using kernels::Action;

// As launch.glsl declares them.
struct PushConstants {
  kernels::WalkArguments arguments;
  u32 totals_word;
  u32 buckets_word;
};
static_assert(sizeof(PushConstants) == 104);

u32 variant_of(const Walk& walk) {
  if (kernels::takes_plain_data(walk.action)) return walk.arguments.pattern.plain != 0 ? 1 : 0;
  const bool has_width = walk.action == Action::scatter || walk.action == Action::gather;
  return has_width && walk.arguments.order.width < kernels::kWordBytes ? walk.arguments.order.width : 0;
}

}  // namespace

MemoryShaders::MemoryShaders(const Pipelines& pipelines) : pipelines_(pipelines) {
  const Physical& physical = pipelines.physical();
  std::vector<Variant> streaming;
  for (const auto& [action, name] : kMemoryKernels) {
    if (kernels::is_streaming(action)) streaming.emplace_back(action, 0);
    if (kernels::takes_plain_data(action)) streaming.emplace_back(action, 1);
  }
  for (const u32 loads : {kernels::kLoadsInFlight, kernels::kMostLoadsInFlight}) compile("walk", streaming, loads);
  compile("scattered-0", {{Action::scatter, 0},
                          {Action::gather, 0},
                          {Action::atomic_add, 0},
                          {Action::atomic_xor, 0},
                          {Action::chase, 0},
                          {Action::reread, 0}});
  if (physical.has_8_bit_storage) compile("scattered-1", {{Action::scatter, 1}, {Action::gather, 1}});
  if (physical.has_16_bit_storage) compile("scattered-2", {{Action::scatter, 2}, {Action::gather, 2}});
}

void MemoryShaders::compile(const std::string& image, const std::vector<Variant>& variants, u32 loads) {
  const std::vector<u32> code = pipelines_.code_of(kMemoryFamily, image);
  for (const auto& [action, variant] : variants) {
    compiled_[{{action, variant}, loads}] = pipelines_.compile(
        code,
        {pipelines_.physical().info.block_threads, static_cast<u32>(action), variant != 0 ? VK_TRUE : VK_FALSE, loads});
  }
}

void MemoryShaders::require(const Walk& walk) const {
  if (!compiled_.contains({{walk.action, variant_of(walk)}, walk.loads()}))
    throw Unsupported(fmt::format("this device has no {}-bit storage access", 8 * variant_of(walk)));
}

void MemoryShaders::record(VkCommandBuffer commands, const Walk& walk, u32 slot) const {
  // Vulkan does not tell how many blocks fit at once. So many threads fit on a compute unit of every card.
  constexpr u32 kResidentThreads = 1024;
  const DeviceInfo& info = pipelines_.physical().info;
  PushConstants pushed{walk.arguments, static_cast<u32>(walk.totals.offset / sizeof(u32)),
                       static_cast<u32>(walk.buckets.offset / sizeof(u32))};
  pushed.arguments.blocks =
      blocks_for(walk, info.block_threads, info.compute_units * (kResidentThreads / info.block_threads));
  const u64 bytes = u64{walk.arguments.vectors} * kernels::kVectorBytes;
  pipelines_.launch(commands, slot, compiled_.at({{walk.action, variant_of(walk)}, walk.loads()}).get(),
                    {binding_at(walk.data, bytes), binding_at(walk.source, bytes),
                     binding_at({walk.totals.handle, 0}, VK_WHOLE_SIZE)},
                    std::as_bytes(std::span(&pushed, 1)), pushed.arguments.blocks);
}

}  // namespace vramwalk::vulkan
