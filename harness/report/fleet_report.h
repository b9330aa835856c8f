#pragma once

#include "analysis/fleet.h"
#include "report/palette.h"

namespace vramwalk {

// A line for each run that cannot be read.
std::vector<std::string> describe_damage(const Fleet& fleet);

std::string fleet_text(const Fleet& fleet, const Palette& palette);
std::string fleet_json(const Fleet& fleet);

}  // namespace vramwalk
