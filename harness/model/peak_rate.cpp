#include "model/peak_rate.h"

#include "base/units.h"

namespace vramwalk {
namespace {

// A driver that counts the clock in another way would give a peak that is too high, and so a sound card a low rate.
std::optional<double> gddr_gbps(const DeviceInfo& device, u32 transfers_per_clock, double least_gbit,
                                double most_gbit) {
  const double gbit_per_pin = device.memory_khz / 1e6 * transfers_per_clock;
  if (gbit_per_pin < least_gbit || gbit_per_pin > most_gbit) return std::nullopt;
  return bus_gbps(device, transfers_per_clock);
}

}  // namespace

AmdMemory amd_memory_of(const DeviceInfo& device, std::string_view chip) {
  constexpr u32 kNarrowestHbm = 1024;
  if (device.kind != MemoryKind::discrete) return AmdMemory::unknown;
  if (device.bus_bits >= kNarrowestHbm) {
    if (chip.starts_with("gfx94") || chip == "gfx950") return AmdMemory::hbm3;
    const bool is_known = chip.starts_with("gfx8") || chip.starts_with("gfx90") || chip == "gfx1011";
    return is_known ? AmdMemory::hbm : AmdMemory::unknown;
  }
  if (chip.starts_with("gfx8")) return AmdMemory::gddr5;
  const bool is_rdna = chip.starts_with("gfx10") || chip.starts_with("gfx110") || chip.starts_with("gfx120");
  return is_rdna ? AmdMemory::gddr6 : AmdMemory::unknown;
}

std::optional<double> bus_gbps(const DeviceInfo& device, u32 transfers_per_clock) {
  const double gbps = gbps_of(u64{device.memory_khz} * 1000 * transfers_per_clock * device.bus_bits / 8, 1);
  return gbps > 0 ? std::optional(gbps) : std::nullopt;
}

std::optional<double> amd_peak_gbps(const DeviceInfo& device, std::string_view chip) {
  if (device.partitioned) return std::nullopt;
  switch (amd_memory_of(device, chip)) {
    case AmdMemory::gddr5: return gddr_gbps(device, 4, 4, 9);
    case AmdMemory::gddr6: return gddr_gbps(device, 16, 10, 22);
    case AmdMemory::hbm: return bus_gbps(device, 2);
    case AmdMemory::hbm3: return bus_gbps(device, 4);
    case AmdMemory::unknown: break;
  }
  return std::nullopt;
}

}  // namespace vramwalk
