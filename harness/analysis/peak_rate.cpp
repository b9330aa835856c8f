#include "analysis/peak_rate.h"

#include <fmt/core.h>

namespace vramwalk {
namespace {

// Healthy cards read at half of their peak or more.
constexpr double kLeastShareOfPeak = 1.0 / 3;

// The fastest that any range or any whole pass was, if that is too slow.
std::optional<double> best_if_low(const DeviceResult& result) {
  // A pass is made of launches, which are seldom shorter than this.
  const Range launch{0, std::min(result.tested_bytes() / 8, 8 * kMiB)};
  std::vector<SpeedBin> readings = result.speeds;
  for (const Rate& rate : result.rates) {
    if (rate.name == "read" || rate.name == "driver-copy") readings.push_back({launch, rate.gbps});
  }
  const auto is_low = [&](const SpeedBin& bin) { return is_far_below_peak(result.info, bin); };
  if (readings.empty() || !std::ranges::all_of(readings, is_low)) return std::nullopt;
  return std::ranges::max(readings, {}, &SpeedBin::gbps).gbps;
}

}  // namespace

bool is_far_below_peak(const DeviceInfo& device, const SpeedBin& bin) {
  // In a short read the launch itself takes most of the time.
  constexpr double kLaunchSeconds = 20e-6;
  if (!device.peak_gbps || device.kind != MemoryKind::discrete || !(bin.gbps > 0)) return false;
  const double gigabytes = static_cast<double>(bin.range.size()) / 1e9;
  return gigabytes / bin.gbps > (gigabytes / (kLeastShareOfPeak * *device.peak_gbps)) + kLaunchSeconds;
}

bool has_capped_memory_clock(const DeviceResult& result) {
  constexpr double kNearlyFull = 0.8;
  const Sensors& peak = result.peak;
  return std::ranges::count(peak.throttle, kPowerCap) > 0 && peak.memory_mhz &&
         *peak.memory_mhz < kNearlyFull * result.info.memory_khz / 1e3;
}

void judge_against_peak(DeviceResult& result) {
  // Where a part is slow, or is not on the card at all, that is the news.
  const auto best = result.spilled_bytes > 0 || result.has(FindingKind::slow) ? std::nullopt : best_if_low(result);
  if (!best) return;
  const double peak = result.info.peak_gbps.value_or(0);
  const std::string fact = fmt::format("reads at {} at best, {} of the {} that its memory clock and bus allow",
                                       format_gbps(*best), format_share(*best / peak), format_gbps(peak));
  if (result.peak.other_processes > 0U || result.info.under_mps) {
    result.notes.push_back("It " + fact + ", while it is shared with other programs");
  } else if (has_capped_memory_clock(result)) {
    result.notes.push_back("It " + fact + ". A power cap holds its memory clock down, as on a laptop's battery");
  } else {
    result.findings.push_back({.kind = FindingKind::low_rate, .range = {}, .message = "it " + fact});
  }
}

}  // namespace vramwalk
