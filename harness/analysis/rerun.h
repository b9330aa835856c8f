#pragma once

#include <string>

#include "core/result.h"

namespace vramwalk {

// The shell command that runs the finding's test again, on the same device and with the same data.
std::string rerun_command(const DeviceResult& result, const Finding& finding);

}  // namespace vramwalk
