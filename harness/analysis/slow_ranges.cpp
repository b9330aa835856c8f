#include "analysis/slow_ranges.h"

#include <fmt/core.h>

#include <cctype>

#include "analysis/statistics.h"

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
    finding.message += "; every GTX 970 has such a segment by design";
  }
}

// Where the link is unknown, it lies between PCIe 3 by 4 and PCIe 5 by 16.
constexpr double kSlowestLinkGbps = 4;
constexpr double kFastestLinkGbps = 64;

bool is_like_link(const DeviceInfo& device, double gbps) {
  // A link carries well under its nominal rate.
  constexpr double kLeastShare = 0.4;
  return gbps >= kLeastShare * device.link_gbps.value_or(kSlowestLinkGbps) && link_could_carry(device, gbps);
}

}  // namespace

bool link_could_carry(const DeviceInfo& device, double gbps) {
  return gbps <= device.link_gbps.value_or(kFastestLinkGbps);
}

std::optional<double> typical_gbps_of(const std::vector<SpeedBin>& bins) {
  std::vector<double> rates;
  for (const SpeedBin& bin : bins) {
    if (!bin.slow) rates.push_back(bin.gbps);
  }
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
    std::vector<double> rates;
    std::vector<double> shares;
    for (const SpeedBin& bin : bins) {
      if (!bin.slow || !bin.range.overlaps(range)) continue;
      rates.push_back(bin.gbps);
      shares.push_back(bin.share);
    }
    const Slowness slowness{median(rates), typical_gbps_of(bins).value_or(0), median(shares)};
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

}  // namespace vramwalk
