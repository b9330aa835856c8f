#pragma once

#include "fleet/fleet.h"
#include "report/document.h"

namespace vramwalk {

// What a technician finds the card by: its PCI address, its UUID and its serial number.
std::string describe_identity(const FleetCard& card);
std::vector<std::string> describe_missing(const Fleet& fleet);

// The answer, a grid of nodes by cards, and the cards that need attention.
Document report_on(const Fleet& fleet);

}  // namespace vramwalk
