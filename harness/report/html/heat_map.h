#pragma once

#include "report/heat_map.h"

namespace vramwalk::html {

std::string draw(const HeatMap& map);

}  // namespace vramwalk::html
