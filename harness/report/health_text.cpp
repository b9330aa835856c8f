#include "report/health_text.h"

#include "base/text.h"

namespace vramwalk {
namespace {

const char* why_no_ecc_counts(const DeviceInfo& device, const Health& health) {
  if (device.ecc || health.ecc_enabled) return "ECC is on, but its counts cannot be read";
  if (device.name.find("GeForce") != std::string::npos) return "";  // of which nobody expects ECC
  // CUDA, HIP, NVML and amdgpu would each have told of it.
  const bool is_known = device.is_cuda_or_hip() || (!health.vbios.empty() && !device.under_wddm);
  return is_known ? "no ECC, or it is off" : "ECC errors unknown";
}

}  // namespace

std::string describe_device(const DeviceInfo& info) {
  const bool is_disguised = !info.chip.empty() && info.chip != info.target;
  std::vector<std::string> facts{info.pci, is_disguised ? info.chip + " as " + info.target : info.target, info.driver};
  std::erase(facts, "");
  return joined(facts);
}

std::string describe_set_up(const Health& health) {
  std::vector<std::string> parts;
  if (!health.driver.empty()) parts.push_back("driver " + health.driver);
  if (!health.vbios.empty()) parts.push_back("VBIOS " + health.vbios);
  if (const std::string link = describe_link(health); !link.empty()) parts.push_back(link);
  if (health.link_generation && health.full_link_generation > health.link_generation)
    parts.push_back(fmt::format("the card can do PCIe {}", health.full_link_generation.value_or(0)));
  if (health.fabric) parts.push_back("NVLink fabric " + name_of(*health.fabric));
  return joined(parts);
}

std::string describe_history(const DeviceInfo& device, const Health& health) {
  const auto count = [&](const char* name) { return count_in(health.counters, name); };
  const auto shown = [&](const char* name) {
    return count(name) ? std::to_string(count(name).value_or(0)) : "unknown";
  };
  const bool for_life = count(counters::kLifetimeCorrected).has_value();
  std::vector<std::string> parts{why_no_ecc_counts(device, health)};
  if (for_life || count(counters::kCorrected)) {
    parts[0] = fmt::format("{} corrected and {} uncorrected ECC errors {}",
                           shown(for_life ? counters::kLifetimeCorrected : counters::kCorrected),
                           shown(for_life ? counters::kLifetimeUncorrected : counters::kUncorrected),
                           for_life ? "in its life" : "since the driver started");
  }
  if (count(counters::kRetired)) parts.push_back("retired rows or pages: " + shown(counters::kRetired));
  if (count(counters::kPendingRemaps) > 0U) parts.emplace_back("a remap is pending");
  if (count(counters::kFailedRemaps) > 0U) parts.emplace_back("a remap has failed");
  if (const u64 replays = count(counters::kLinkReplays).value_or(0)) parts.push_back(counted(replays, "link replay"));
  std::erase(parts, "");
  return joined(parts);
}

std::string describe_peaks(const TrialResult& device) {
  const Sensors& peak = device.telemetry.peak;
  std::vector<std::string> parts;
  for (const auto& [part, celsius] :
       {std::pair{"core ", peak.core_celsius}, {"junction ", peak.hotspot_celsius}, {"memory ", peak.memory_celsius}}) {
    if (celsius) parts.push_back(part + format_celsius(*celsius));
  }
  if (peak.watts) parts.push_back(fmt::format("{:.0f} W", *peak.watts));
  if (const double limit = device.telemetry.health.power_limit_watts.value_or(0); peak.watts && limit > 0)
    parts.back() += fmt::format(" ({:.0f}% of its limit)", 100 * *peak.watts / limit);
  if (!peak.throttle.empty()) parts.push_back("held back by " + joined(peak.throttle, " and "));
  return joined(parts);
}

std::vector<std::string> unusual_reasons(const Sensors& sensors) {
  return filtered(sensors.throttle, [](const std::string& reason) { return reason != kPowerCap; });
}

std::string describe_moment(const Moment& moment) {
  return "after " + format_seconds(moment.seconds) + (moment.celsius ? ", at " + format_celsius(*moment.celsius) : "");
}

}  // namespace vramwalk
