// Why a driver that loaded offers no device, and what to do about it.
#pragma once

#include <string>

#include "device/driver_abi.h"
#include "model/device_info.h"

namespace vramwalk {

MissingBackend explain_cuda_absence(abi::Status status, const std::string& library);
MissingBackend explain_hip_absence(abi::Status status, bool is_hip_6_or_later);

}  // namespace vramwalk
