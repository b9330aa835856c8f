#pragma once

#include "device/device.h"

namespace vramwalk {

// These throw BackendUnavailable where there is no device.
std::vector<DeviceInfo> list_vulkan();

// `choose` picks one of the devices that are there, and gives the description that it is to go by.
std::unique_ptr<Device> open_vulkan(const std::function<DeviceInfo(std::vector<DeviceInfo>)>& choose);

}  // namespace vramwalk
