#pragma once

#include <optional>
#include <vector>

#include "core/result.h"

namespace vramwalk {

// The median of the bins that are not slow.
std::optional<double> typical_gbps_of(const std::vector<SpeedBin>& bins);

// Neighbouring slow bins make one finding.
std::vector<Finding> find_slow_ranges(const DeviceInfo& device, const std::vector<SpeedBin>& bins);

// Whether memory that reads at this rate could lie in the host's RAM.
bool link_could_carry(const DeviceInfo& device, double gbps);

}  // namespace vramwalk
