#pragma once

#include <string>

#include "core/result.h"

namespace vramwalk {

// The lines on which tests ran, and on the rates, latencies and sizes that they measured.
std::string measurements_text(const DeviceResult& device);

}  // namespace vramwalk
