// A card's rate against its peak, which is what its memory clock and bus allow.
#pragma once

#include "core/result.h"

namespace vramwalk {

// False where the peak is not known.
bool is_far_below_peak(const DeviceInfo& device, const SpeedBin& bin);

// A power cap has held it down throughout, as on a laptop's battery.
bool has_capped_memory_clock(const DeviceResult& result);

// A finding where even the fastest range is far below the peak; a note where a healthy card would look the same.
void judge_against_peak(DeviceResult& result);

}  // namespace vramwalk
