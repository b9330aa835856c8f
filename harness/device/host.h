// The host's own RAM as a device, walked by the same kernels on every usable processor.
#pragma once

#include <memory>

#include "device/device.h"

namespace vramwalk {

DeviceInfo describe_host();
std::unique_ptr<Device> open_host(const DeviceInfo& info);

}  // namespace vramwalk
