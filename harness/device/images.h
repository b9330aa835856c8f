// The kernels as built for each kind of GPU. A family is a folder of kernels/, and has one image for each target.
#pragma once

#include <string_view>
#include <vector>

#include "base/lists.h"

namespace vramwalk {

// The kernels of one family, compiled for one target.
struct Image {
  std::string_view name;   // memory/ptx, memory/sm_90, memory/gfx906, chip/compute_80
  std::string_view bytes;  // followed by a zero byte

  [[nodiscard]] std::string_view family() const { return name.substr(0, name.find('/')); }
  [[nodiscard]] std::string_view target() const { return name.substr(name.find('/') + 1); }
};

// Every target has this family, and a device loads it as it opens.
inline constexpr std::string_view kMemoryFamily = "memory";
inline constexpr const char* kChipFamily = "chip";

const std::vector<Image>& built_in_images();

inline std::vector<Image> images_of(std::string_view family) {
  return filtered(built_in_images(), [&](const Image& image) { return image.family() == family; });
}

}  // namespace vramwalk
