#include "device/vulkan/matrices.h"

#include "base/lists.h"
#include "kernels/constants.h"

namespace vramwalk::vulkan {
namespace {

// VkCooperativeMatrixPropertiesKHR.
struct MatrixProperties {
  u32 structure = 1000506001;
  void* next = nullptr;
  MatrixShape shape;
  std::array<u32, 4> types{};  // of a, b, the sum and the result
  VkBool32 saturates = VK_FALSE;
  u32 scope = 0;
};

// The extension has taken over these numbers from NVIDIA's.
struct MatrixType {
  const char* name;
  u32 input;
  u32 sum;
  u32 packed;  // inputs in a word
};
constexpr auto kMatrixTypes =
    std::to_array<MatrixType>({{"fp16", VK_COMPONENT_TYPE_FLOAT16_NV, VK_COMPONENT_TYPE_FLOAT32_NV, 2},
                               {"int8", VK_COMPONENT_TYPE_SINT8_NV, VK_COMPONENT_TYPE_SINT32_NV, 4}});

bool suits(const MatrixProperties& offer, const MatrixType& type) {
  const auto divides = [](u32 part, u32 whole) { return part > 0 && whole % part == 0; };
  return offer.types == std::array{type.input, type.input, type.sum, type.sum} && offer.saturates == VK_FALSE &&
         offer.scope == VK_SCOPE_SUBGROUP_NV && divides(offer.shape.rows, kernels::kMatrixRows) &&
         divides(offer.shape.columns, kernels::kMatrixRows) &&
         divides(offer.shape.terms, kernels::kMatrixRowWords * type.packed);
}

u32 products_in(const MatrixProperties& offer) { return offer.shape.rows * offer.shape.columns * offer.shape.terms; }

}  // namespace

bool has_sound_matrices(VkDriverId driver, MemoryKind kind) {
  // For most integrated GPUs, ANV makes them of ordinary instructions.
  if (driver == VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA) return kind == MemoryKind::discrete;
  return driver == VK_DRIVER_ID_NVIDIA_PROPRIETARY || driver == VK_DRIVER_ID_MESA_RADV ||
         driver == VK_DRIVER_ID_MESA_LLVMPIPE;
}

std::map<std::string, MatrixShape> find_matrix_shapes(const Api& api, VkPhysicalDevice device) {
  const auto ask = reinterpret_cast<VkResult (*)(VkPhysicalDevice, u32*, MatrixProperties*)>(
      api.find(api.instance.get(), "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  if (ask == nullptr) return {};
  const auto offers =
      list_of<MatrixProperties>([&](u32* count, MatrixProperties* items) { ask(device, count, items); });
  std::map<std::string, MatrixShape> shapes;
  for (const MatrixType& type : kMatrixTypes) {
    const auto suited = filtered(offers, [&](const MatrixProperties& offer) { return suits(offer, type); });
    if (!suited.empty()) shapes[type.name] = std::ranges::max(suited, {}, products_in).shape;
  }
  return shapes;
}

}  // namespace vramwalk::vulkan
