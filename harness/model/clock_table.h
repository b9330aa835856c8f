// What a card did at each of the memory clocks that it ran at.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "base/fields.h"
#include "base/range.h"

namespace vramwalk {

// The reading of a steady clock wavers by a megahertz or two.
inline bool is_same_clock(double one_mhz, double other_mhz) {
  return std::abs(one_mhz - other_mhz) <= std::max(2.0, one_mhz / 1000);
}

// The rate and the errors at one memory clock.
struct ClockStep {
  std::optional<double> memory_mhz;  // nothing where it could not be read
  std::optional<double> memory_offset{};
  double seconds = 0;  // under test
  u64 checked_bytes = 0;
  std::optional<double> gbps{};   // of full-rate traffic
  std::optional<double> noise{};  // as a share of that
  u64 errors = 0;                 // wrong reads and results, and those that ECC counted
  u64 faults = 0;                 // with hangs, and the hardware errors that the driver reported
  bool in_doubt = false;  // the only errors of a higher clock came just as the clock changed, and may be this one's

  [[nodiscard]] bool is_clean() const { return errors == 0 && faults == 0; }
};
VRAMWALK_FIELDS(ClockStep, memory_mhz, memory_offset, seconds, checked_bytes, gbps, noise, errors, faults, in_doubt)

// All the steps, and the clocks at which errors or retries begin.
struct ClockTable {
  std::vector<ClockStep> steps;  // from the lowest clock up
  std::optional<double> lowest_failing_mhz{};
  std::optional<double> cut_short_mhz{};      // at which the test ended early, as when the machine froze
  std::optional<double> highest_clean_mhz{};  // below both of those
  std::optional<double> rate_limit_mhz{};     // beyond which the rate stopped rising

  // Whether `at` will find the clocks above.
  [[nodiscard]] bool has_named_steps() const {
    return std::ranges::all_of(std::array{lowest_failing_mhz, highest_clean_mhz, rate_limit_mhz},
                               [&](const auto& mhz) { return !mhz || includes(steps, mhz, &ClockStep::memory_mhz); });
  }
  [[nodiscard]] const ClockStep& at(double mhz) const { return *std::ranges::find(steps, mhz, &ClockStep::memory_mhz); }
  // Clean, and without retries as far as the rate shows.
  [[nodiscard]] std::optional<double> best_mhz() const {
    return rate_limit_mhz ? std::min(rate_limit_mhz, highest_clean_mhz) : highest_clean_mhz;
  }
};
VRAMWALK_FIELDS(ClockTable, steps, lowest_failing_mhz, cut_short_mhz, highest_clean_mhz, rate_limit_mhz)

}  // namespace vramwalk
