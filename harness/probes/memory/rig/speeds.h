#pragma once

#include <cmath>

#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// Bins have one size, so the last of an allocation overlaps its neighbour. Only a smaller allocation has a short one.
std::vector<Range> bins_of(const MemoryContext& context, Range range);

// Fills `range` with `pattern` and times each of its bins alone, telling a slow place from a slow moment. Each read is
// checksummed.
std::vector<SpeedBin> measure_speeds(MemoryContext& context, Range range, const Pattern& pattern);

inline constexpr double kSpeedTraffic = 3.5;

// The rate of repeated passes, given the seconds of each one's launches. Every launch counts with its best time, so
// one that was held up does not. The noise is how far the second best times lie from that.
inline Measurement best_rate(const std::string& name, u64 bytes, const std::vector<std::vector<double>>& passes) {
  double best = 0;
  std::vector<double> gaps;
  for (size_t launch = 0; launch < passes.front().size(); ++launch) {
    std::vector<double> times = transformed(passes, [&](const auto& pass) { return pass.at(launch); });
    std::ranges::sort(times);
    best += times[0];
    gaps.push_back((times.at(1) - times[0]) / times[0]);
  }
  if (!(best > 0)) return {name};
  std::ranges::sort(gaps);
  return {name, gbps_of(bytes, best), gaps[(gaps.size() - 1) / 2] / std::sqrt(gaps.size())};
}

}  // namespace vramwalk
