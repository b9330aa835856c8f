#pragma once

#include <string>

#include "report/palette.h"

namespace vramwalk {

struct MemoryPicture {
  std::string line;
  std::string legend;
};

// The whole card in one line. Each column shows the worst thing in its share, however small.
MemoryPicture draw_memory(const DeviceResult& device, const Palette& palette);

}  // namespace vramwalk
