#include "device/vulkan/shaders.h"

#include "device/images.h"

namespace vramwalk::vulkan {
namespace {

using kernels::Action;

constexpr u32 kBindings = 3;  // data, source, counters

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

Shaders::Shaders(const Context& context, u32 slots) : context_(context), sets_(slots) {
  const Physical& physical = context.physical();
  // Vulkan does not tell how many blocks fit at once. So many threads fit on a compute unit of every card.
  constexpr u32 kResidentThreads = 1024;
  resident_blocks_ = physical.info.compute_units * (kResidentThreads / physical.lanes);

  std::array<VkDescriptorSetLayoutBinding, kBindings> bindings{};
  for (u32 i = 0; i < kBindings; ++i)
    bindings[i] = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  bindings_ =
      VRAMWALK_CREATE(context, DescriptorSetLayout,
                      {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, kBindings, bindings.data()});
  const std::vector<VkDescriptorSetLayout> layouts(slots, bindings_.get());
  const VkPushConstantRange pushed{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(PushConstants)};
  layout_ = VRAMWALK_CREATE(context, PipelineLayout,
                            {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, layouts.data(), 1, &pushed});
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, slots * kBindings};
  pool_ = VRAMWALK_CREATE(context, DescriptorPool,
                          {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, slots, 1, &size});
  const VkDescriptorSetAllocateInfo wanted{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_.get(), slots,
                                           layouts.data()};
  check(context.api().vkAllocateDescriptorSets(context.device(), &wanted, sets_.data()), "vkAllocateDescriptorSets");

  std::vector<Variant> streaming;
  for (const auto& [action, name] : kMemoryKernels) {
    if (kernels::is_streaming(action)) streaming.emplace_back(action, 0);
    if (kernels::takes_plain_data(action)) streaming.emplace_back(action, 1);
  }
  for (const u32 loads : {kernels::kLoadsInFlight, kernels::kMostLoadsInFlight})
    compile("spirv-walk", streaming, loads);
  compile("spirv-scattered-0", {{Action::scatter, 0},
                                {Action::gather, 0},
                                {Action::atomic_add, 0},
                                {Action::atomic_xor, 0},
                                {Action::chase, 0},
                                {Action::reread, 0}});
  if (physical.has_8_bit_storage) compile("spirv-scattered-1", {{Action::scatter, 1}, {Action::gather, 1}});
  if (physical.has_16_bit_storage) compile("spirv-scattered-2", {{Action::scatter, 2}, {Action::gather, 2}});
}

void Shaders::compile(const std::string& image, const std::vector<Variant>& variants, u32 loads) {
  const std::string_view code = std::ranges::find(built_in_images(), "memory/" + image, &Image::name)->bytes;
  const auto module = VRAMWALK_CREATE(context_, ShaderModule,
                                      {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                       reinterpret_cast<const u32*>(code.data())});
  for (const auto& [action, variant] : variants) {
    const std::array<u32, 4> constants{context_.physical().lanes, static_cast<u32>(action),
                                       variant != 0 ? VK_TRUE : VK_FALSE, loads};
    std::array<VkSpecializationMapEntry, constants.size()> entries{};
    for (u32 id = 0; id < entries.size(); ++id) entries[id] = {id, id * kernels::kWordBytes, sizeof(u32)};
    const VkSpecializationInfo specialization{entries.size(), entries.data(), sizeof constants, constants.data()};
    const VkComputePipelineCreateInfo wanted{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT,
                  module.get(), "main", &specialization},
        .layout = layout_.get()};
    VkPipeline pipeline = nullptr;
    check(context_.api().vkCreateComputePipelines(context_.device(), nullptr, 1, &wanted, nullptr, &pipeline),
          "vkCreateComputePipelines");
    pipelines_[{{action, variant}, loads}] = context_.own(pipeline, context_.api().vkDestroyPipeline);
  }
}

void Shaders::require(const Walk& walk) const {
  if (!pipelines_.contains({{walk.action, variant_of(walk)}, walk.loads()}))
    throw Unsupported(fmt::format("this device has no {}-bit storage access", 8 * variant_of(walk)));
}

void Shaders::record(VkCommandBuffer commands, const Walk& walk, u32 slot) const {
  const Api& api = context_.api();
  const u64 bytes = u64{walk.arguments.vectors} * kernels::kVectorBytes;
  const std::array<VkDescriptorBufferInfo, kBindings> buffers{
      {{allocation_of(walk.data).buffer.get(), walk.data.offset, bytes},
       {allocation_of(walk.source).buffer.get(), walk.source.offset, bytes},
       {allocation_of(walk.totals).buffer.get(), 0, VK_WHOLE_SIZE}}};
  std::array<VkWriteDescriptorSet, kBindings> writes{};
  for (u32 i = 0; i < kBindings; ++i) {
    writes[i] = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, sets_[slot], i, 0, 1,
                 VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,      nullptr, &buffers[i]};
  }
  api.vkUpdateDescriptorSets(context_.device(), kBindings, writes.data(), 0, nullptr);

  PushConstants pushed{walk.arguments, static_cast<u32>(walk.totals.offset / sizeof(u32)),
                       static_cast<u32>(walk.buckets.offset / sizeof(u32))};
  pushed.arguments.blocks = blocks_for(walk, context_.physical().lanes, resident_blocks_);
  api.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                        pipelines_.at({{walk.action, variant_of(walk)}, walk.loads()}).get());
  api.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, 1, &sets_[slot], 0, nullptr);
  api.vkCmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof pushed, &pushed);
  api.vkCmdDispatch(commands, pushed.arguments.blocks, 1, 1);
}

}  // namespace vramwalk::vulkan
