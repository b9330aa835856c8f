// Ranges that are slower than the rest, and a card that is far below its peak: what its memory clock and bus allow.
#pragma once

#include "model/result.h"

namespace vramwalk {

// The median of the bins that are not slow.
std::optional<double> typical_gbps_of(const std::vector<SpeedBin>& bins);

// Neighbouring slow bins make one finding.
std::vector<Finding> find_slow_ranges(const DeviceInfo& device, const std::vector<SpeedBin>& bins);

// Whether memory that reads at this rate could lie in the host's RAM.
bool link_could_carry(const DeviceInfo& device, double gbps);

// False where the peak is not known.
bool is_far_below_peak(const DeviceInfo& device, const SpeedBin& bin);

// A power cap has held it down throughout, as on a laptop's battery.
bool has_capped_memory_clock(const TrialResult& result);

// For a health check, which has no speed map: its typical rate is that of its march.
void take_rate_from_march(TrialResult& result);
// A finding where even the fastest range is far below the peak; a note where a healthy card would look the same.
void judge_against_peak(TrialResult& result);

// The most that the PCIe link can carry in one direction, where the card tells its generation and width.
std::optional<double> link_gbps_of(const Health& health);

}  // namespace vramwalk
