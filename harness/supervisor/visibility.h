// Cards that a run must leave alone, and cards that it should reach and cannot.
#pragma once

#include "core/result.h"

namespace vramwalk {

// The variable with which the user, or a scheduler, keeps this vendor's other cards from a job.
std::optional<std::string> variable_that_hides(std::string_view vendor);

// Names each GPU that the kernel has and none of the inventory's devices reaches, unless it was hidden on purpose.
void find_unreached_gpus(Inventory& inventory);

}  // namespace vramwalk
