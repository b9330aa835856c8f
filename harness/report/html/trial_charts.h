#pragma once

#include "core/result.h"

namespace vramwalk::html {

// Every chart for which the trial has data.
std::string trial_charts(const DeviceResult& device);

}  // namespace vramwalk::html
