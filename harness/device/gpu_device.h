#pragma once

#include <memory>

#include "device/device.h"
#include "device/driver.h"

namespace vramwalk {

// One implementation serves CUDA and HIP.
std::unique_ptr<Device> open_gpu(std::unique_ptr<Driver> driver, const DeviceInfo& info, ImageChoice image);

}  // namespace vramwalk
