#pragma once

#include <boost/core/noncopyable.hpp>
#include <memory>

#include "model/device_info.h"
#include "model/events/telemetry.h"
#include "os/graphics.h"

namespace vramwalk {

// A card without a limit may report zero, or a margin in its place.
inline constexpr u32 kLowestShutdownCelsius = 50;

// Where a card is about to protect itself by shutting down.
struct ThermalLimits {
  std::optional<double> core_celsius;
  std::optional<double> hotspot_celsius;
  std::optional<double> memory_celsius;
};

// A process that holds memory of a card.
struct MemoryHolder {
  u64 id = 0;
  std::string program;  // its name or its path; empty where that cannot be read
  u64 bytes = 0;
};

// The few that hold the most, but for vramwalk itself, as in "python (pid 1234)".
std::vector<std::string> describe_holders(std::vector<MemoryHolder> holders);

// One card's sensors and counters. Nothing here throws, but any call may never return.
class TelemetrySource : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  virtual ~TelemetrySource() = default;

  virtual Health health() = 0;
  virtual Sensors sensors() = 0;
  // As they are now, since a card that gives only a margin does not measure it at the core.
  virtual ThermalLimits limits() = 0;
  // Whether a program is seen to use the card. It must be asked before this process opens the card.
  virtual bool is_in_use() { return false; }
  // What the driver has announced since the last call.
  virtual std::vector<DriverReported> announcements() { return {}; }
};

// Null where NVML is missing, or does not know the card.
std::unique_ptr<TelemetrySource> open_nvml(const DeviceInfo& device);
// For any card with a PCI address. It knows most about amdgpu.
std::unique_ptr<TelemetrySource> open_sysfs(const DeviceInfo& device);
// For any card under Windows.
std::unique_ptr<TelemetrySource> watch_adapter(std::unique_ptr<os::Adapter> adapter);

// The best of those for this card. Null where there is none.
std::unique_ptr<TelemetrySource> open_telemetry(const DeviceInfo& device);

}  // namespace vramwalk
