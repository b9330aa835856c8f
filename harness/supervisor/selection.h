// From --device to the devices of a run. These throw InputError.
#pragma once

#include <string>
#include <vector>

#include "model/event.h"
#include "model/inventory.h"

namespace vramwalk {

// The back ends that must be asked to find the named devices; with no name, every GPU back end.
std::vector<std::string> backends_for(const std::vector<std::string>& names, bool with_twins);

// The devices that a run will test.
struct Selection {
  std::vector<DeviceInfo> devices;
  std::vector<std::string> problems;  // why a device that may exist is not among them
};

// Where the machine `lacks_gpus`, an unknown name may be that of a lost card, and is no bad input.
Selection select_devices(const std::vector<std::string>& names, const Inventory& inventory, bool lacks_gpus = false);

// For --expect-gpus. It is a Problem where too few were found, but the set-up or the listing may be to blame.
Event count_gpus(u64 expected, const Inventory& inventory);

}  // namespace vramwalk
