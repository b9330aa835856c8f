#include "compare/measurements.h"

#include <bit>
#include <utility>

#include "base/units.h"

namespace vramwalk {
namespace {

// Well within the first cache, well within the last, and far beyond it. Near the end of a cache, a point depends on
// where the buffer happens to lie.
std::vector<CurvePoint> steady_points_of(const TrialResult& trial) {
  const std::vector<CurvePoint>& curve = trial.memory.curve;
  const u64 cache_bytes = trial.info.cache_bytes;
  return filtered(curve, [&](const CurvePoint& point) {
    const bool is_beyond = point.bytes == curve.back().bytes && point.bytes / 4 >= cache_bytes;
    return point.bytes == 8 * kKiB || point.bytes == std::bit_floor(cache_bytes / 4) || is_beyond;
  });
}

}  // namespace

std::vector<Measurement> measurements_at(const std::vector<CurvePoint>& points) {
  std::vector<Measurement> all;
  for (const CurvePoint& point : points) {
    const std::map<std::string, std::string> labels{{"buffer", format_bytes(point.bytes)}};
    if (point.gbps > 0) all.push_back({"bandwidth", point.gbps, point.gbps_noise, kGbps, labels});
    if (point.latency_ns > 0) all.push_back({"latency", point.latency_ns, point.latency_noise, "ns", labels});
  }
  return all;
}

std::vector<Measurement> measurements_of(const TrialResult& trial) {
  std::vector<Measurement> all;
  std::vector<double> samples = transformed(trial.memory.speeds, &SpeedBin::gbps);
  if (!samples.empty()) all.push_back(median_of("speed-map", std::exchange(samples, {})));
  for (const TimePoint& point : trial.telemetry.timeline) {
    if (point.gbps) samples.push_back(*point.gbps);
  }
  if (!samples.empty()) all.push_back(median_of("traffic", samples));
  extend(all, measurements_at(steady_points_of(trial)));
  extend(all, trial.measurements);
  return all;
}

bool is_timed_by_host(std::string_view name) {
  return name.starts_with("allocate") || name.starts_with("launch") || name.ends_with("pageable");
}

// Pinned transfers differ by a quarter. A link at half its width or speed still shows.
double drift_between_runs(std::string_view name) { return name.ends_with("pinned") ? 1.0 / 3 : 0; }

// Over little memory, the cost of a launch is much of a rate.
bool are_unlike_sizes(u64 one_bytes, u64 other_bytes) {
  constexpr u64 kAmpleBytes = 4 * kGiB;
  constexpr double kAlike = 0.9;
  const auto [less, more] = std::minmax(one_bytes, other_bytes);
  return less > 0 && less < kAmpleBytes && ratio(less, more) < kAlike;
}

}  // namespace vramwalk
