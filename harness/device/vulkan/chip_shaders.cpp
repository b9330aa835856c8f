#include "device/vulkan/chip_shaders.h"

#include "device/device.h"
#include "device/images.h"
#include "kernels/chip/abi.h"

namespace vramwalk::vulkan {
namespace {

// As wave.glsl declares them.
static_assert(sizeof(kernels::ChipArguments) == 104 && sizeof(kernels::WaveRecord) == 14 * sizeof(u32));
constexpr u32 kResultWords = sizeof(kernels::WaveResult) / sizeof(u32);

std::string full_name(const std::string& kernel) { return "vramwalk_" + kernel; }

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
  compile("shared_memory", storage, {threads, kernels::kMarchShared, physical.info.shared_bytes / kernels::kWordBytes});
  compile("loads", storage, {threads, kernels::kLoadData, result_words});
  compile("stores", storage, {threads, kernels::kStoreData, result_words});
  lacks_[full_name("registers")] = "Vulkan cannot keep data in a register";

  for (const auto& [type, is_there] :
       {std::pair{"integer", true}, {"fp16", physical.has_fp16}, {"fp32", true}, {"fp64", physical.has_fp64}}) {
    if (is_there) compile(type, with_exact_fma(pipelines.code_of(kChipFamily, type)), {threads, 0, result_words});
  }

  for (const auto& [type, shape] : physical.matrices) {
    const std::vector<u32> code = pipelines.code_of(kChipFamily, "matrix-" + type);
    if (code.empty()) continue;
    std::vector<u32> constants{physical.subgroup_threads, 0, kResultWords, shape.rows, shape.columns, shape.terms};
    compile("matrix_" + type, code, constants, true);
    constants.push_back(VK_TRUE);
    if (kernels_.contains(full_name("matrix_fp16")) && type == "fp16") compile("heat", code, constants, true);
  }
}

// A driver that refuses one kernel can still run the other tests.
void ChipShaders::compile(const std::string& name, std::span<const u32> code, const std::vector<u32>& constants,
                          bool has_block_for_each_wave) try {
  kernels_[full_name(name)] = {pipelines_.compile(code, constants, has_block_for_each_wave), has_block_for_each_wave};
} catch (const std::runtime_error& error) {
  lacks_[full_name(name)] = fmt::format("the driver does not compile its kernel: {}", error.what());
}

void ChipShaders::require(const Launch& launch) const {
  if (lacks_.contains(launch.kernel)) throw Unsupported(lacks_.at(launch.kernel));
  if (!kernels_.contains(launch.kernel)) throw Unsupported("the Vulkan driver offers no such arithmetic");
}

void ChipShaders::record(VkCommandBuffer commands, const Launch& launch, u32 slot) const {
  const bool has_data = launch.buffers.back().handle != 0;
  // The heater's pipeline takes a part of each product. Without data the host checks the whole, as in the fp16 test.
  const bool is_product = launch.kernel == full_name("heat") && !has_data;
  const Kernel& kernel = kernels_.at(is_product ? full_name("matrix_fp16") : launch.kernel);
  const auto from = [&](Place place) {
    return binding_at(place, std::min<u64>(allocation_of(place).bytes - place.offset,
                                           pipelines_.physical().limits.maxStorageBufferRange));
  };
  const Place records = launch.buffers.front();
  const Place data = has_data ? launch.buffers.back() : records;
  const u32 waves = launch.threads / kernels::kLeastWaveLanes;
  pipelines_.launch(commands, slot, kernel.pipeline.get(), {from(records), from(data), from(records)}, launch.arguments,
                    launch.blocks * (kernel.has_block_for_each_wave ? waves : 1));
}

}  // namespace vramwalk::vulkan
