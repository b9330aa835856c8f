#include "probes/memory/rig/retiming.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "base/random.h"

namespace vramwalk {
namespace {

class Retiming : public ::testing::Test {
 protected:
  static constexpr double kBinSeconds = 120e-6;
  using Clock = std::function<double(double seconds)>;

  Clock with_late_stamps(double mean) {
    return [this, mean](double seconds) { return std::max(0.0, seconds + (mean * std::log(draw() / draw()))); };
  }
  Clock with_hold_ups(double chance) {
    return [this, chance](double seconds) { return seconds + (draw() < chance ? 2e-3 : 0); };
  }

  // Of so many bins that run at this share of the good ones' rate.
  static int called_slow(int bins, double share, const Clock& clock) {
    int slow = 0;
    for (int bin = 0; bin < bins; ++bin) {
      ReferenceTimes references;
      SuspectTimes suspect;
      for (int round = 0; round < 40 && !suspect.is_cleared() && !suspect.is_slow(references); ++round) {
        std::vector<double> good(5);
        for (double& seconds : good) seconds = clock(kBinSeconds);
        suspect.add_round(clock(kBinSeconds / share), references.add_round(good));
      }
      slow += suspect.is_slow(references) ? 1 : 0;
    }
    return slow;
  }

 private:
  double draw() { return ratio(1 + random_.below(kGiB), kGiB); }

  Random random_{1};
};

TEST_F(Retiming, CallsNoGoodBinSlowWhateverTheClock) {
  for (const double mean : {5e-6, 20e-6, 500e-6}) EXPECT_EQ(called_slow(1000, 1, with_late_stamps(mean)), 0) << mean;
  for (const double chance : {0.15, 0.3, 0.5}) EXPECT_EQ(called_slow(1000, 1, with_hold_ups(chance)), 0) << chance;
}

TEST_F(Retiming, FindsASlowBinThroughEither) {
  EXPECT_EQ(called_slow(100, 0.87, with_hold_ups(0)), 100);
  EXPECT_EQ(called_slow(100, 0.89, with_hold_ups(0)), 0);
  EXPECT_GE(called_slow(100, 0.5, with_late_stamps(20e-6)), 99);
  EXPECT_GE(called_slow(100, 0.14, with_hold_ups(0.2)), 98);
}

}  // namespace
}  // namespace vramwalk
