#pragma once

#include "fleet/fleet.h"
#include "report/palette.h"

namespace vramwalk {

// What a technician finds the card by: its PCI address, its UUID and its serial number.
std::string describe_identity(const FleetCard& card);
std::vector<std::string> describe_missing(const Fleet& fleet);
// A line for each run that cannot be read.
std::vector<std::string> describe_damage(const Fleet& fleet);

std::string fleet_text(const Fleet& fleet, const Palette& palette);

}  // namespace vramwalk
