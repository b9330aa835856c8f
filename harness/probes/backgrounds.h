#pragma once

#include <optional>
#include <vector>

#include "probes/probe.h"
#include "probes/rig/host_pattern.h"

namespace vramwalk {

// What a march's 0 stands for, from the keys `data`, `value` and `steps`. The march runs once for each.
// Nothing stands for hashed data with a fresh key.
std::vector<std::optional<Pattern>> read_backgrounds(const Settings& settings);

}  // namespace vramwalk
