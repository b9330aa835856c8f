// WDDM is the driver model of Windows. It gives each process a budget of a card's memory, moves what is above that to
// the host's RAM without a word, and charges every allocation to the commit limit.
#pragma once

#include "device/device.h"
#include "os/graphics.h"

namespace vramwalk {

// From the eight bytes that an API gives. Nothing where they are all zero.
std::optional<u64> as_luid(const void* bytes);

// Adds what the system knows to a driver's description of a GPU, and the LUID or the address where it told only one.
void place_in_system(DeviceInfo& gpu);

// Waits until a card that Windows has reset is back. Returns the share of the time for which other programs then keep
// its busiest engine at work, where Windows tells.
std::optional<double> await_recovery(const DeviceInfo& gpu);

// The same device, which refuses memory beyond the budget or the commit limit, and tells its `paging`. `adapter` may be
// null.
std::unique_ptr<Device> within_wddm_limits(std::unique_ptr<Device> device, std::unique_ptr<os::Adapter> adapter,
                                           std::function<bool(u64 bytes)> can_commit);

}  // namespace vramwalk
