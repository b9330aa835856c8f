#include "model/full_clock.h"

namespace vramwalk {

bool is_named_geforce(const DeviceInfo& device) { return device.name.find("GeForce") != std::string::npos; }

bool is_consumer_card(const DeviceInfo& device, const Health& health) {
  return is_named_geforce(device) || device.name.find("Laptop") != std::string::npos ||
         (device.vendor == "NVIDIA" && health.serial.empty() && !device.ecc && !health.ecc_enabled);
}

std::optional<double> default_memory_mhz_of(const DeviceInfo& device, const Health& health) {
  if (health.default_memory_mhz > 0.0) return health.default_memory_mhz;
  return device.memory_khz > 0 ? std::optional(device.memory_khz / 1e3) : std::nullopt;
}

std::optional<double> full_memory_mhz_of(const DeviceInfo& device, const Health& health, const Sensors& sensors) {
  const auto usual = default_memory_mhz_of(device, health);
  // The offset is in transfers, of which there are two for each clock.
  return usual ? std::optional(*usual + (sensors.memory_offset.value_or(0) / 2)) : std::nullopt;
}

MemoryClock memory_clock_of(const DeviceInfo& device, const Health& health, const Sensors& sensors) {
  constexpr double kLeastShare = 0.8;
  constexpr u64 kCudaState = 2;
  const auto full = full_memory_mhz_of(device, health, sensors);
  if (!full || !sensors.memory_mhz) return MemoryClock::unknown;
  if (sensors.performance_state == 0U) return MemoryClock::full;
  const double share = *sensors.memory_mhz / *full;
  if (share <= kLeastShare) return MemoryClock::low;
  // Without its offset, only the state of an overclocked card tells.
  const bool must_be_held = device.backend == "cuda" && !sensors.memory_offset &&
                            sensors.performance_state == kCudaState && share > 1 + kNominalClockError;
  return share < 1 - kNominalClockError || must_be_held ? MemoryClock::held : MemoryClock::full;
}

}  // namespace vramwalk
