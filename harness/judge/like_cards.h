// A card against the others of its model that did the same work. `run`, `check` and `fleet` all use this.
#pragma once

#include "model/trial_result.h"

namespace vramwalk {

// Adds a finding to each card that is far behind the others in bandwidth, arithmetic, PCIe lanes or active NVLinks,
// unless it has that finding already.
void compare_like_cards(const std::vector<TrialResult*>& trials);

}  // namespace vramwalk
