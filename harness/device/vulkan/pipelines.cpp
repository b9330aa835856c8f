#include "device/vulkan/pipelines.h"

#include <cstring>

#include "device/images.h"

namespace vramwalk::vulkan {
namespace {

constexpr u32 kBindings = std::tuple_size_v<Bindings>;
// Every driver takes so many bytes of arguments.
constexpr u32 kMostArgumentBytes = 128;

}  // namespace

Pipelines::Pipelines(const Context& context, u32 slots) : context_(context), sets_(slots) {
  std::array<VkDescriptorSetLayoutBinding, kBindings> bindings{};
  for (u32 i = 0; i < kBindings; ++i)
    bindings[i] = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  bindings_ =
      VRAMWALK_CREATE(context, DescriptorSetLayout,
                      {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, kBindings, bindings.data()});
  const std::vector<VkDescriptorSetLayout> layouts(slots, bindings_.get());
  const VkPushConstantRange pushed{VK_SHADER_STAGE_COMPUTE_BIT, 0, kMostArgumentBytes};
  layout_ = VRAMWALK_CREATE(context, PipelineLayout,
                            {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, layouts.data(), 1, &pushed});
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, slots * kBindings};
  pool_ = VRAMWALK_CREATE(context, DescriptorPool,
                          {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, slots, 1, &size});
  const VkDescriptorSetAllocateInfo wanted{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_.get(), slots,
                                           layouts.data()};
  check(context.api().vkAllocateDescriptorSets(context.device(), &wanted, sets_.data()), "vkAllocateDescriptorSets");
}

std::vector<u32> Pipelines::code_of(std::string_view family, std::string_view name) const {
  const std::string wanted = fmt::format("{}/spirv-{}{}", family, name, physical().info.has_unit_ids ? "-units" : "");
  const auto image = std::ranges::find(built_in_images(), wanted, &Image::name);
  if (image == built_in_images().end()) return {};
  std::vector<u32> code(image->bytes.size() / sizeof(u32));
  std::memcpy(code.data(), image->bytes.data(), image->bytes.size());
  return code;
}

Owned<VkPipeline> Pipelines::compile(std::span<const u32> code, const std::vector<u32>& constants,
                                     bool is_one_subgroup) const {
  const auto module =
      VRAMWALK_CREATE(context_, ShaderModule,
                      {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(), code.data()});
  std::vector<VkSpecializationMapEntry> entries(constants.size());
  for (u32 id = 0; id < entries.size(); ++id) entries[id] = {id, id * kernels::kWordBytes, sizeof(u32)};
  const VkSpecializationInfo specialization{static_cast<u32>(entries.size()), entries.data(),
                                            constants.size() * sizeof(u32), constants.data()};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, constants.front()};
  const u32 flags = is_one_subgroup ? u32{VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT} : 0;
  const VkComputePipelineCreateInfo wanted{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, is_one_subgroup ? &subgroup : nullptr, flags,
                VK_SHADER_STAGE_COMPUTE_BIT, module.get(), "main", &specialization},
      .layout = layout_.get()};
  VkPipeline pipeline = nullptr;
  check(context_.api().vkCreateComputePipelines(context_.device(), nullptr, 1, &wanted, nullptr, &pipeline),
        "vkCreateComputePipelines");
  return context_.own(pipeline, context_.api().vkDestroyPipeline);
}

void Pipelines::launch(VkCommandBuffer commands, u32 slot, VkPipeline pipeline, const Bindings& buffers,
                       std::span<const std::byte> arguments, u32 blocks) const {
  const Api& api = context_.api();
  std::array<VkWriteDescriptorSet, kBindings> writes{};
  for (u32 i = 0; i < kBindings; ++i) {
    writes[i] = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, sets_[slot], i, 0, 1,
                 VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,      nullptr, &buffers[i]};
  }
  api.vkUpdateDescriptorSets(context_.device(), kBindings, writes.data(), 0, nullptr);
  api.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  api.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, 1, &sets_[slot], 0, nullptr);
  api.vkCmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, static_cast<u32>(arguments.size()),
                         arguments.data());
  api.vkCmdDispatch(commands, blocks, 1, 1);
}

}  // namespace vramwalk::vulkan
