#include "probes/memory/rig/retiming.h"

#include "base/statistics.h"
#include "model/coverage.h"

namespace vramwalk {

bool looks_slow(double seconds, double good_seconds) {
  // A bin is slow below this share of the rate of good memory, timed at the same moment.
  constexpr double kSlowShare = 0.88;
  constexpr double kTimerSlack = 5e-6;
  return good_seconds < kBriefReadSeconds ? seconds > (2 * good_seconds) + kTimerSlack
                                          : seconds * kSlowShare > good_seconds;
}

double ReferenceTimes::add_round(const std::vector<double>& seconds) {
  const double standard = median(seconds);
  // Only so many can lie above their own median, as half of any other bin's readings can.
  readings_ += 2 * (seconds.size() / 2);
  for (const double each : seconds) slow_readings_ += looks_slow(each, standard) ? 1U : 0U;
  return standard;
}

// One more of each kind, so that a few rounds do not make it zero.
double ReferenceTimes::chance_of_looking_slow() const { return ratio(slow_readings_ + 1, readings_ + 2); }

bool ReferenceTimes::scatter_widely() const {
  constexpr double kWideChance = 0.3;
  return chance_of_looking_slow() > kWideChance;
}

void SuspectTimes::add_round(double seconds, double good_seconds) {
  shares_.push_back(seconds > good_seconds ? good_seconds / seconds : 1);
  slow_rounds_ += looks_slow(seconds, good_seconds) ? 1U : 0U;
}

bool SuspectTimes::is_cleared() const {
  constexpr u64 kLead = 3;
  return shares_.size() - slow_rounds_ >= slow_rounds_ + kLead;
}

bool SuspectTimes::is_slow(const ReferenceTimes& references) const {
  constexpr u64 kLeastRounds = 7;
  // A run may ask this of thousands of bins.
  constexpr double kMostChance = 1e-8;
  const u64 rounds = shares_.size();
  if (rounds < kLeastRounds || 3 * slow_rounds_ < 2 * rounds) return false;
  // The binomial chance of just so many. That of more adds little to it.
  const double each = references.chance_of_looking_slow();
  double chance = std::pow(1 - each, rounds - slow_rounds_);
  for (u64 round = 0; round < slow_rounds_; ++round) chance *= each * ratio(rounds - round, round + 1);
  return chance < kMostChance;
}

double SuspectTimes::share() const { return median(shares_); }

}  // namespace vramwalk
