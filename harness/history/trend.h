// Finds steps and drift in a series of readings, by the series' own scatter.
#pragma once

#include <optional>
#include <vector>

namespace vramwalk {

// How a series is judged. Its readings are on a scale on which more is better, and equal differences matter equally.
struct TrendRules {
  double least_change = 0;
  double least_noise = 0;     // of one reading, where all happen to be equal
  size_t least_readings = 1;  // on each side of a step
  size_t series = 1;          // that are judged together, each of which could raise a false alarm
  // The readings before which the set-up changed. A step that may lie at one of them is put there.
  std::vector<size_t> likely_steps{};
};

// From one level to another, at the reading `at` or, for a drift, over the whole series.
struct LevelChange {
  size_t at = 0;
  double before = 0;
  double after = 0;
};

// What a series has done. It has steps or a drift, whichever describes it better.
struct Trend {
  std::vector<LevelChange> steps{};
  std::optional<LevelChange> drift{};
  double best = 0;  // of the levels
  double now = 0;
  bool is_worse = false;  // it is now below its best level, by more than the least change and the noise
  // In a series that has one level, the readings that lie far below it, if there are several.
  std::vector<size_t> dips{};
  bool are_dips_new = false;  // the series long had none, and now keeps having them
};

// Needs one reading at least.
Trend find_trend(const std::vector<double>& all, const TrendRules& rules);

}  // namespace vramwalk
