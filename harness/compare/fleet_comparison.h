#pragma once

#include "compare/comparison.h"
#include "fleet/fleet.h"

namespace vramwalk {

// Each node's latest run of a suite against its own in the base, card by card.
// Throws InputError where the two have no node and suite in common.
Comparison compare_fleets(const FleetRuns& base, const FleetRuns& next, double threshold, bool force);

}  // namespace vramwalk
