#include "device/vulkan/chip_shaders.h"

#include "device/device.h"
#include "device/images.h"
#include "kernels/chip/abi.h"

namespace vramwalk::vulkan {
namespace {

// As wave.glsl declares them.
static_assert(sizeof(kernels::ChipArguments) == 104 && sizeof(kernels::WaveRecord) == 14 * sizeof(u32));
constexpr u32 kResultWords = sizeof(kernels::WaveResult) / sizeof(u32);

// Decorates each `fma` with NoContraction, which GLSL has no way to ask for. Without it a driver may split the
// instruction, and compute the product only once.
std::vector<u32> with_exact_fma(std::vector<u32> code) {
  // The numbers of SPIR-V. An instruction's first word holds its length above its operation.
  constexpr size_t kHeaderWords = 5;
  constexpr u32 kLengthShift = 16;
  constexpr u32 kOpExtInst = 12;
  constexpr u32 kOpDecorate = 71;
  constexpr u32 kFma = 50;
  constexpr u32 kNoContraction = 42;
  std::vector<u32> decorations;
  size_t among_decorations = 0;
  for (size_t at = kHeaderWords; at < code.size(); at += code[at] >> kLengthShift) {
    const u32 operation = code[at] % (1U << kLengthShift);
    if (operation == kOpDecorate) among_decorations = at;
    if (operation == kOpExtInst && code[at + 4] == kFma)
      decorations.insert(decorations.end(), {(3U << kLengthShift) | kOpDecorate, code[at + 2], kNoContraction});
  }
  code.insert(code.begin() + static_cast<std::ptrdiff_t>(among_decorations), decorations.begin(), decorations.end());
  return code;
}

}  // namespace

ChipShaders::ChipShaders(const Pipelines& pipelines) : pipelines_(pipelines) {
  const Physical& physical = pipelines.physical();
  const u32 threads = physical.info.block_threads;
  const u32 result_words = threads / kernels::kLeastWaveLanes * kResultWords;

  const std::vector<u32> storage = pipelines.code_of(kChipFamily, "storage");
  kernels_["vramwalk_shared_memory"] = {
      pipelines.compile(storage, {threads, kernels::kMarchShared, physical.info.shared_bytes / kernels::kWordBytes})};
  kernels_["vramwalk_loads"] = {pipelines.compile(storage, {threads, kernels::kLoadData, result_words})};
  kernels_["vramwalk_stores"] = {pipelines.compile(storage, {threads, kernels::kStoreData, result_words})};

  for (const auto& [type, is_there] :
       {std::pair{"integer", true}, {"fp16", physical.has_fp16}, {"fp32", true}, {"fp64", physical.has_fp64}}) {
    if (!is_there) continue;
    kernels_[fmt::format("vramwalk_{}", type)] = {
        pipelines.compile(with_exact_fma(pipelines.code_of(kChipFamily, type)), {threads, 0, result_words})};
  }

  for (const auto& [type, shape] : physical.matrices) {
    const std::vector<u32> code = pipelines.code_of(kChipFamily, "matrix-" + type);
    if (code.empty()) continue;
    kernels_["vramwalk_matrix_" + type] = {
        pipelines.compile(code, {physical.subgroup_threads, 0, kResultWords, shape.rows, shape.columns, shape.terms},
                          true),
        true};
  }
}

void ChipShaders::require(const Launch& launch) const {
  if (kernels_.contains(launch.kernel)) return;
  throw Unsupported(launch.kernel == "vramwalk_registers" ? "Vulkan cannot keep data in a register"
                                                          : "the Vulkan driver offers no such arithmetic");
}

void ChipShaders::record(VkCommandBuffer commands, const Launch& launch, u32 slot) const {
  const Kernel& kernel = kernels_.at(launch.kernel);
  const auto from = [&](Place place) {
    return binding_at(place, std::min<u64>(allocation_of(place).bytes - place.offset,
                                           pipelines_.physical().limits.maxStorageBufferRange));
  };
  const Place records = launch.buffers.front();
  const Place data = launch.buffers.back().handle != 0 ? launch.buffers.back() : records;
  const u32 waves = launch.threads / kernels::kLeastWaveLanes;
  pipelines_.launch(commands, slot, kernel.pipeline.get(), {from(records), from(data), from(records)}, launch.arguments,
                    launch.blocks * (kernel.has_block_for_each_wave ? waves : 1));
}

}  // namespace vramwalk::vulkan
