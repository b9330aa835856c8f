#pragma once

#include <memory>

#include "device/driver.h"

namespace vramwalk {

// Throws BackendUnavailable where there is no device.
std::unique_ptr<Driver> load_cuda();

}  // namespace vramwalk
