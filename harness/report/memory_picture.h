#pragma once

#include <string>

#include "report/palette.h"

namespace vramwalk {

// In rising order of precedence.
enum class Mark : std::uint8_t { untested, right, slow_by_design, slow, wrong, stopped };

Mark mark_of(const Finding& finding);
const char* meaning_of(Mark mark);

struct MemoryPicture {
  std::string line;
  std::string legend;
};

// The whole card in one line. Each column shows the worst thing in its share, however small.
MemoryPicture draw_memory(const DeviceResult& device, const Palette& palette);

}  // namespace vramwalk
