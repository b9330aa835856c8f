#pragma once

#include "report/heat_map.h"
#include "report/palette.h"

namespace vramwalk {

// Its rows, and what the marks in them mean. Panels that do not fit beside each other go below.
std::string heat_map_lines(const HeatMap& map, size_t indent, const Palette& palette);

}  // namespace vramwalk
