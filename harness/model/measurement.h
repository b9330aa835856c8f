#pragma once

#include <map>

#include "base/enum.h"
#include "base/range.h"

namespace vramwalk {

inline constexpr const char* kGbps = "GB/s";

// One figure that a test measured. Reports and `compare` loop over these, so a new one needs no code there.
struct Measurement {
  std::string name;
  double value = 0;
  std::optional<double> noise{};                // as a share of the value; none where it was measured once
  std::string unit = kGbps;                     // of measure, such as GB/s; everywhere else a unit is a multiprocessor
  std::map<std::string, std::string> labels{};  // tell apart those of one name, as in {"peer", "cuda:1"}

  // More of a rate is better. More of anything else, such as a time, is worse.
  [[nodiscard]] bool is_rate() const { return unit.ends_with("/s"); }
  [[nodiscard]] bool is_plain_gbps() const { return unit == kGbps && labels.empty(); }
  // "copy (peer cuda:1)".
  [[nodiscard]] std::string title() const;
  [[nodiscard]] std::string formatted_value() const;
};
VRAMWALK_FIELDS(Measurement, name, value, noise, unit, labels)

// The median of one or more samples, with its standard error as the noise.
Measurement median_of(const std::string& name, const std::vector<double>& samples);

// The read rate of one range.
struct SpeedBin {
  Range range;
  double gbps = 0;   // the best that was seen
  double share = 1;  // of the rate of good memory
  bool slow = false;
};
VRAMWALK_FIELDS(SpeedBin, range, gbps, share, slow)

// The time of one dependent load in one range.
struct LatencyBin {
  Range range;
  double nanoseconds = 0;
};
VRAMWALK_FIELDS(LatencyBin, range, nanoseconds)

}  // namespace vramwalk
