// The most that a card's memory bus can carry, which shows whether a measured rate is normal.
#pragma once

#include "model/device_info.h"

namespace vramwalk {

// The type of an AMD card's memory, which decides how many transfers it makes in one cycle of the clock.
VRAMWALK_ENUM(AmdMemory, unknown, gddr5, gddr6, hbm, hbm3)

// It follows from the chip and the width of its bus, since each chip has a controller for one type only.
AmdMemory amd_memory_of(const DeviceInfo& device, std::string_view chip);

// At its highest clock. Nothing where the driver tells no clock or width.
std::optional<double> bus_gbps(const DeviceInfo& device, u32 transfers_per_clock);

// The same for an AMD card. Nothing for a part of a card, or where the clock is none that its type of memory runs at.
std::optional<double> amd_peak_gbps(const DeviceInfo& device, std::string_view chip);

}  // namespace vramwalk
