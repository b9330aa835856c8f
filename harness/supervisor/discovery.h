#pragma once

#include <string>
#include <vector>

#include "core/result.h"

namespace vramwalk {

// Asks each back end for its devices, in a worker of its own. Unknown GPUs are those that only an override
// could make HIP show.
Inventory discover(const std::vector<std::string>& backends, const RunOptions& options, bool with_unknown_gpus = false);

}  // namespace vramwalk
