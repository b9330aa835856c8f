#pragma once

#include <vector>

#include "probes/rig/bench.h"

namespace vramwalk {

// Bins have one size, so the last of an allocation overlaps its neighbour. Only a smaller allocation has a short one.
std::vector<Range> bins_of(const Bench& bench, Range range);

// Fills `range` and times each of its bins alone, telling a slow place from a slow moment. Each read is checksummed.
std::vector<SpeedBin> measure_speeds(Bench& bench, Range range);

inline constexpr double kSpeedTraffic = 3.5;

}  // namespace vramwalk
