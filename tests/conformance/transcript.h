#pragma once

#include <string>
#include <vector>

#include "model/device_info.h"

namespace vramwalk {

// Runs every kernel on the device, and gives a line for each launch: its checksum, its errors, and a hash of memory.
std::vector<std::string> transcript_of(const DeviceInfo& device);

}  // namespace vramwalk
