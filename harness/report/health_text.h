// What a card says about itself, in words. Each is empty where nothing is known.
#pragma once

#include "model/result.h"

namespace vramwalk {

// "0000:01:00.0, sm_90, CUDA 13.0".
std::string describe_device(const DeviceInfo& info);
// "driver 580.65, VBIOS 96.00.74, PCIe 5 x16".
std::string describe_set_up(const Health& health);
// "2 corrected and 0 uncorrected ECC errors in its life, ...".
std::string describe_history(const DeviceInfo& device, const Health& health);
// "core 71 °C, memory 80 °C, 650 W (92% of its limit)".
std::string describe_peaks(const TrialResult& device);
// Why the card was held back, without the power cap, which every card under load meets.
std::vector<std::string> unusual_reasons(const Sensors& sensors);
// "after 3 min 2 s, at 81 °C".
std::string describe_moment(const Moment& moment);

}  // namespace vramwalk
