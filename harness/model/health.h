// What a card says about itself. Whatever cannot be read is missing, and never zero.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/enum.h"
#include "base/fields.h"
#include "base/lists.h"
#include "base/range.h"

namespace vramwalk {

// One reading of the values that change from second to second.
struct Sensors {
  std::optional<double> core_celsius;
  std::optional<double> hotspot_celsius;
  std::optional<double> memory_celsius;
  std::optional<double> watts;
  std::optional<double> core_mhz;
  std::optional<double> memory_mhz;
  std::vector<std::string> throttle;  // the reasons in force
  std::optional<u64> other_processes;
  std::optional<u64> link_generation{};
  std::optional<u64> link_width{};
  std::optional<u64> performance_state{};  // NVIDIA's, of which 0 is the fastest
  // That an overclocking tool has set, in the driver's own unit.
  std::optional<double> core_offset{};
  std::optional<double> memory_offset{};
  bool sees_graphics = false;  // `other_processes` includes every graphics program that is busy

  // Some cards have no sensor at the edge of the core.
  [[nodiscard]] std::optional<double> celsius() const { return core_celsius ? core_celsius : hotspot_celsius; }
};
VRAMWALK_FIELDS(Sensors, core_celsius, hotspot_celsius, memory_celsius, watts, core_mhz, memory_mhz, throttle,
                other_processes, link_generation, link_width, performance_state, core_offset, memory_offset,
                sees_graphics)

// Keeps the highest of each reading, and every reason.
void raise_to(Sensors& peak, const Sensors& other);

inline constexpr auto kReadings = std::to_array<std::pair<const char*, std::optional<double> Sensors::*>>(
    {{"core_celsius", &Sensors::core_celsius},
     {"hotspot_celsius", &Sensors::hotspot_celsius},
     {"memory_celsius", &Sensors::memory_celsius},
     {"watts", &Sensors::watts},
     {"core_mhz", &Sensors::core_mhz},
     {"memory_mhz", &Sensors::memory_mhz}});

// Normal under load, unlike the other reasons.
inline constexpr const char* kPowerCap = "power cap";
// With each of these the hardware at least halves the core's clock.
inline constexpr const char* kPowerBrake = "power brake";
inline constexpr const char* kThermalSlowdown = "thermal slowdown";
inline constexpr const char* kHardwareSlowdown = "hardware slowdown";

inline bool is_hardware_slowdown(const std::string& reason) {
  return reason == kPowerBrake || reason == kThermalSlowdown || reason == kHardwareSlowdown;
}

// States that a card reports, beside its counters.
namespace alarms {
inline constexpr const char* kNeedsReset = "needs-reset";
inline constexpr const char* kNeedsReboot = "needs-reboot";
inline constexpr const char* kNeedsPeerDrain = "needs-peer-drain";
inline constexpr const char* kUnrepairableMemory = "unrepairable-memory";
inline constexpr const char* kSramThreshold = "sram-threshold";
inline constexpr const char* kTooManyRetiredPages = "too-many-retired-pages";
inline constexpr const char* kManyRemappedRows = "many-remapped-rows";
inline constexpr const char* kUnknownPageState = "unknown-page-state";
inline constexpr const char* kChannelRepairPending = "channel-repair-pending";
inline constexpr const char* kTpcRepairPending = "tpc-repair-pending";
}  // namespace alarms

namespace counters {
inline constexpr const char* kCorrected = "corrected_errors";  // since the driver was loaded
inline constexpr const char* kUncorrected = "uncorrected_errors";
inline constexpr const char* kLifetimeCorrected = "lifetime_corrected_errors";
inline constexpr const char* kLifetimeUncorrected = "lifetime_uncorrected_errors";
inline constexpr const char* kRetired = "retired_rows_or_pages";
inline constexpr const char* kPendingRemaps = "pending_remaps";
inline constexpr const char* kFailedRemaps = "failed_remaps";
// Of the link to the host. Only C2C counts the damaged packets, and replays that follow at once on another.
inline constexpr const char* kLinkReplays = "link_replays";
inline constexpr const char* kC2cErrors = "c2c_errors";
inline constexpr const char* kC2cRepeatedReplays = "c2c_repeated_replays";
// Of NVLink or xGMI: errors that a retry put right, and those that needed more.
inline constexpr const char* kPeerLinkErrors = "peer_link_errors";
inline constexpr const char* kPeerLinkFailures = "peer_link_failures";
inline constexpr std::array kAll{kCorrected,      kUncorrected,      kLifetimeCorrected, kLifetimeUncorrected,
                                 kRetired,        kPendingRemaps,    kFailedRemaps,      kLinkReplays,
                                 kPeerLinkErrors, kPeerLinkFailures, kC2cErrors,         kC2cRepeatedReplays};
}  // namespace counters

using Counters = std::map<std::string, u64>;

inline std::optional<u64> count_in(const Counters& counters, const std::string& name) {
  const auto count = counters.find(name);
  return count == counters.end() ? std::nullopt : std::optional(count->second);
}

// A card's active NVLinks, counted by what they lead to: a PCI address, or a switch.
using Nvlinks = std::map<std::string, u64>;
inline constexpr const char* kSwitch = "switch";
inline u64 count_of(const Nvlinks& links) { return sum_of(links, &Nvlinks::value_type::second); }

// A card's place in the network of NVLink switches, which a service called the fabric manager sets up.
VRAMWALK_ENUM(FabricState, ready, waiting, failed, unhealthy)

// The card's identity, settings and error counters.
struct Health {
  std::string driver;  // the kernel's
  std::string vbios;
  PrivateText serial;
  // The generation that card and slot can do, since it drops at idle; the lanes in use, and those the card has.
  std::optional<u64> link_generation;
  std::optional<u64> link_width;
  std::optional<u64> full_link_width;
  std::optional<double> power_limit_watts;
  Counters counters;
  std::optional<u64> full_link_generation{};  // that the card could do in another slot
  bool ecc_enabled = false;
  std::vector<std::string> alarms{};
  std::optional<u64> slot_link_width{};  // the lanes that both card and slot have, where the slot can be seen
  std::optional<u32> subsystem{};        // its PCI subsystem ID, with the board's maker in the low half
  // The highest that the card runs at without an overclock.
  std::optional<double> default_core_mhz{};
  std::optional<double> default_memory_mhz{};
  std::optional<Nvlinks> nvlinks{};  // empty for a card that has none, and nothing where there is no way to tell
  bool has_inactive_nvlinks = false;
  std::vector<std::string> other_programs{};  // that hold its memory, as "python (pid 1234)"
  bool has_c2c_link = false;                  // NVLink-C2C joins it to the host, so nothing is read of PCIe
  std::optional<FabricState> fabric{};

  bool operator==(const Health&) const = default;
};
VRAMWALK_FIELDS(Health, driver, vbios, serial, link_generation, link_width, full_link_width, power_limit_watts,
                counters, full_link_generation, ecc_enabled, alarms, slot_link_width, subsystem, default_core_mhz,
                default_memory_mhz, nvlinks, has_inactive_nvlinks, other_programs, has_c2c_link, fabric)

// "PCIe 4 x8 of 16" or "C2C", or nothing where the link is unknown.
std::string describe_link(const Health& health);

// When something was first seen.
struct Moment {
  double seconds = 0;  // into the run
  std::optional<double> celsius{};
};
VRAMWALK_FIELDS(Moment, seconds, celsius)

// What happened during one stretch of a trial.
struct TimePoint {
  double seconds = 0;            // of its start
  std::optional<double> gbps{};  // of full-rate traffic
  u64 errors = 0;
  Sensors peak{};  // the highest of each reading, and every reason
};
VRAMWALK_FIELDS(TimePoint, seconds, gbps, errors, peak)

}  // namespace vramwalk
