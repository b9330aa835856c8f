#pragma once

#include "analysis/fleet.h"
#include "report/palette.h"

namespace vramwalk {

std::string fleet_text(const Fleet& fleet, const Palette& palette);
std::string fleet_json(const Fleet& fleet);

}  // namespace vramwalk
