// A GeForce runs CUDA at a lower memory clock than games, so its memory is tested through Vulkan.
#pragma once

#include "model/device_info.h"
#include "model/health.h"

namespace vramwalk {

// A card's reading can be a few megahertz off its nominal clock.
inline constexpr double kNominalClockError = 0.003;

bool is_named_geforce(const DeviceInfo& device);

// Whether it is one of NVIDIA's cards for desktops and laptops, which have neither a serial number nor ECC.
bool is_consumer_card(const DeviceInfo& device, const Health& health);

// The highest that the memory runs at without an overclock, where the card tells.
std::optional<double> default_memory_mhz_of(const DeviceInfo& device, const Health& health);

// That which games get, with the user's offset where that can be read.
std::optional<double> full_memory_mhz_of(const DeviceInfo& device, const Health& health, const Sensors& sensors);

// Where a reading puts a consumer card's memory: at its full clock, or held a little below it. Any lower, and the card
// is idle or short of power.
enum class MemoryClock : std::uint8_t { unknown, low, held, full };
MemoryClock memory_clock_of(const DeviceInfo& device, const Health& health, const Sensors& sensors);

}  // namespace vramwalk
