// The kernels as built for each kind of GPU.
#pragma once

#include <string_view>
#include <vector>

namespace vramwalk {

struct Image {
  std::string_view target;  // ptx, sm_90, gfx906
  std::string_view bytes;   // followed by a zero byte
};

const std::vector<Image>& built_in_images();

}  // namespace vramwalk
