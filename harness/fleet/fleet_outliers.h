#pragma once

#include "fleet/fleet.h"

namespace vramwalk {

// Tells each card in what it is unlike the others of its model.
void find_outliers(FleetCards& cards, bool is_strict);

}  // namespace vramwalk
