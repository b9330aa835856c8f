#pragma once

#include <string>
#include <vector>

#include "core/result.h"

namespace vramwalk {

// Asks each back end for its devices, in a worker of its own.
Inventory discover(const std::vector<std::string>& backends, const RunOptions& options);

}  // namespace vramwalk
