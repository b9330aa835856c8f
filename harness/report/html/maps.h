// Maps and grids, drawn with boxes and not as SVG, so that their labels keep their size on any screen.
#pragma once

#include "report/document.h"

namespace vramwalk::html {

std::string draw(const Map& map);
std::string draw(const Grid& grid);

}  // namespace vramwalk::html
