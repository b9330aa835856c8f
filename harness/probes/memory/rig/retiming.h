// Decides whether a bin is slow, from rounds in which it is timed beside good bins. A reading can be held up by other
// work, or cut short by a late time stamp, so no single one settles it. The good bins show how often that happens.
#pragma once

#include <vector>

#include "base/range.h"

namespace vramwalk {

bool looks_slow(double seconds, double good_seconds);

// The good bins' times.
class ReferenceTimes {
 public:
  // Returns the round's standard, which is their median.
  double add_round(const std::vector<double>& seconds);

  // That a good bin looks slow in a round.
  [[nodiscard]] double chance_of_looking_slow() const;
  // Whether a bin that is only a little slow could not be told.
  [[nodiscard]] bool scatter_widely() const;

 private:
  u64 readings_ = 0;
  u64 slow_readings_ = 0;
};

// One suspect bin's times.
class SuspectTimes {
 public:
  void add_round(double seconds, double good_seconds);

  [[nodiscard]] bool is_cleared() const;
  // It looked slow in most rounds, and in far more than a good bin would by chance.
  [[nodiscard]] bool is_slow(const ReferenceTimes& references) const;
  // Of the good bins' rate.
  [[nodiscard]] double share() const;

 private:
  std::vector<double> shares_;  // of each round
  u64 slow_rounds_ = 0;
};

}  // namespace vramwalk
