// From --device to the devices of a run. These throw InputError.
#pragma once

#include <string>
#include <vector>

#include "model/event.h"
#include "model/inventory.h"

namespace vramwalk {

// The back ends that must be asked to find the named devices; with no name, every GPU back end.
std::vector<std::string> backends_for(const std::vector<std::string>& names, bool with_twins);

struct Selection {
  std::vector<DeviceInfo> devices;
  std::vector<std::string> problems;  // why a device that may exist is not among them
};

Selection select_devices(const std::vector<std::string>& names, const Inventory& inventory);

// For --expect-gpus. It is a Problem where too few were found, but the listing may be to blame.
Event count_gpus(u64 expected, const Inventory& inventory);

}  // namespace vramwalk
