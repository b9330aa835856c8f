#include "judge/slowness.h"

#include <cmath>

#include <cctype>

#include "base/statistics.h"

namespace vramwalk {
namespace {

// The 970M is another chip, without the slow segment.
bool is_desktop_gtx_970(std::string_view name) {
  constexpr std::string_view kModel = "GTX 970";
  const size_t at = name.find(kModel);
  if (at == std::string_view::npos) return false;
  const std::string_view rest = name.substr(at + kModel.size());
  return rest.empty() || std::isalnum(static_cast<unsigned char>(rest.front())) == 0;
}

// By design 512 MiB run at a seventh of the rate. Where they lie in the arena depends on what else is resident.
void excuse_gtx_970_segment(std::vector<Finding>& findings, u64 bin_bytes) {
  const auto fits = [](const Finding& finding) {
    return finding.slowness && finding.slowness->share >= 0.08 && finding.slowness->share <= 0.3;
  };
  u64 bytes = 0;
  for (const Finding& finding : findings)
    bytes += fits(finding) ? subtract_or_zero(finding.range.size(), bin_bytes) : 0;
  if (bytes > 512 * kMiB) return;
  for (Finding& finding : findings) {
    if (!finding.slowness || !fits(finding)) continue;
    finding.slowness->expected = true;
    finding.verdict = Verdict::pass;
    finding.action = "None.";
    finding.message += "; every GTX 970 has such a segment by design";
  }
}

// Where the link is unknown, it lies between PCIe 3 by 4 and PCIe 5 by 16.
constexpr double kSlowestLinkGbps = 4;
constexpr double kFastestLinkGbps = 64;

bool is_like_link(const DeviceInfo& device, double gbps) {
  // A link carries well under its nominal rate.
  constexpr double kLeastShare = 0.4;
  return !device.holds_page_cache && gbps >= kLeastShare * device.link_gbps.value_or(kSlowestLinkGbps) &&
         link_could_carry(device, gbps);
}

// Healthy cards read at half of their peak or more.
constexpr double kLeastShareOfPeak = 1.0 / 3;

// The fastest that any range or any whole pass was, if that is too slow.
std::optional<double> best_if_low(const TrialResult& result) {
  const u64 tested = result.memory.tested_bytes;
  // A pass is made of launches, which are seldom shorter than this.
  const Range launch{0, std::max(std::min(tested / 8, 8 * kMiB), std::min(tested / 64, 128 * kMiB))};
  std::vector<SpeedBin> readings = result.memory.speeds;
  if (readings.empty() && result.memory.typical_gbps) readings.push_back({launch, *result.memory.typical_gbps});
  for (const Measurement& rate : result.measurements) {
    if (rate.name == "read" || rate.name == "driver-copy") readings.push_back({launch, rate.value});
  }
  const auto is_low = [&](const SpeedBin& bin) { return is_far_below_peak(result.info, bin); };
  if (readings.empty() || !std::ranges::all_of(readings, is_low)) return std::nullopt;
  return std::ranges::max(readings, {}, &SpeedBin::gbps).gbps;
}

}  // namespace

std::optional<double> link_gbps_of(const Health& health) {
  if (!health.link_generation || !health.link_width) return std::nullopt;
  // A lane of the third generation carries 8 Gbit/s, and each generation doubles that.
  return std::exp2(*health.link_generation) * static_cast<double>(*health.link_width) / 8;
}

bool link_could_carry(const DeviceInfo& device, double gbps) {
  return gbps <= device.link_gbps.value_or(kFastestLinkGbps);
}

std::optional<double> typical_gbps_of(const std::vector<SpeedBin>& bins) {
  std::vector<double> rates = transformed(filtered(bins, std::not_fn(&SpeedBin::slow)), &SpeedBin::gbps);
  // In a --range that is slow throughout, the good memory lay outside it.
  if (rates.empty()) {
    for (const SpeedBin& bin : bins) {
      if (bin.share > 0) rates.push_back(bin.gbps / bin.share);
    }
  }
  return rates.empty() ? std::nullopt : std::optional(median(rates));
}

std::vector<Finding> find_slow_ranges(const DeviceInfo& device, const std::vector<SpeedBin>& bins) {
  RangeSet slow;
  u64 bin_bytes = 0;
  for (const SpeedBin& bin : bins) {
    if (bin.slow) slow.add(bin.range);
    bin_bytes = std::max(bin_bytes, bin.range.size());
  }
  std::vector<Finding> findings;
  for (const Range& range : slow.ranges()) {
    const auto within = filtered(bins, [&](const SpeedBin& bin) { return bin.slow && bin.range.overlaps(range); });
    const Slowness slowness{median(transformed(within, &SpeedBin::gbps)), typical_gbps_of(bins).value_or(0),
                            median(transformed(within, &SpeedBin::share))};
    findings.push_back({.kind = FindingKind::slow,
                        .range = range,
                        .message = fmt::format("reads at {}, against {} elsewhere", format_gbps(slowness.gbps),
                                               format_gbps(slowness.typical_gbps)),
                        .slowness = slowness});
  }
  if (is_desktop_gtx_970(device.name)) excuse_gtx_970_segment(findings, bin_bytes);
  for (Finding& finding : findings) {
    if (!finding.slowness || finding.slowness->expected || !is_like_link(device, finding.slowness->gbps)) continue;
    finding.message += "; that is like a PCIe link's rate, so the driver may have spilled this memory to the host";
  }
  return findings;
}

bool is_far_below_peak(const DeviceInfo& device, const SpeedBin& bin) {
  // In a short read the launch itself takes most of the time.
  constexpr double kLaunchSeconds = 20e-6;
  if (!device.peak_gbps || device.kind != MemoryKind::discrete || !(bin.gbps > 0)) return false;
  const double gigabytes = static_cast<double>(bin.range.size()) / 1e9;
  return gigabytes / bin.gbps > (gigabytes / (kLeastShareOfPeak * *device.peak_gbps)) + kLaunchSeconds;
}

bool has_capped_memory_clock(const TrialResult& result) {
  constexpr double kNearlyFull = 0.8;
  const Sensors& peak = result.telemetry.peak;
  return includes(peak.throttle, kPowerCap) && peak.memory_mhz &&
         *peak.memory_mhz < kNearlyFull * result.info.memory_khz / 1e3;
}

void take_rate_from_march(TrialResult& result) {
  // Counting errors takes time.
  if (result.memory.typical_gbps || includes(result.findings, Verdict::fail, &Finding::verdict)) return;
  for (const TestResult& test : result.tests) {
    const auto finds = result.plan.checks.find(test.totals.test);
    if (test.status != TestStatus::finished || finds == result.plan.checks.end()) continue;
    if (includes(finds->second, checks::kCoupling) && test.totals.device_seconds > 0)
      result.memory.typical_gbps = gbps_of(test.totals.moved_bytes, test.totals.device_seconds);
  }
}

void judge_against_peak(TrialResult& result) {
  // Where a part is slow, or is not on the card at all, that is the news.
  const auto best =
      result.memory.spilled_bytes > 0 || result.has(FindingKind::slow) ? std::nullopt : best_if_low(result);
  if (!best) return;
  const double peak = result.info.peak_gbps.value_or(0);
  const std::string fact = fmt::format("reads at {} at best, {} of the {} that its memory clock and bus allow",
                                       format_gbps(*best), format_share(*best / peak), format_gbps(peak));
  if (result.is_shared()) {
    result.notes.push_back("It " + fact + ", while it is shared with other programs");
  } else if (has_capped_memory_clock(result)) {
    result.notes.push_back("It " + fact + ". A power cap holds its memory clock down, as on a laptop's battery");
  } else {
    result.findings.push_back({.kind = FindingKind::low_rate, .message = "it " + fact});
  }
}

}  // namespace vramwalk
