#pragma once

#include <span>

#include "model/result.h"

namespace vramwalk {

// Rate, errors and sensors over a trial, in a bounded number of points: as it goes on, each covers more time.
class Timeline {
 public:
  static constexpr size_t kMostPoints = 256;

  void add_sensors(double now, const Sensors& sensors);
  void add_rate(double now, double gbps);
  void add_errors(double now, u64 errors);

  [[nodiscard]] std::optional<double> celsius() const { return latest_.celsius(); }
  [[nodiscard]] std::vector<TimePoint> points() const;
  [[nodiscard]] Sensors peak() const;

  // A rate that fell and stayed down: a finding where the sensors tell why, or that nothing explains it; else a note.
  void judge_rate(TrialResult& result) const;

  // A slowdown by the hardware that lasts, and a link that stays below its speed.
  void judge_sensors(TrialResult& result) const;

 private:
  // Of one reason for throttling.
  struct ThrottleCount {
    Moment first_seen;
    u64 samples = 0;
    u64 in_a_row = 0;
    u64 most_in_a_row = 0;
  };

  struct Mean {
    double sum = 0;
    double count = 0;

    void add(std::optional<double> value, double weight = 1);
    [[nodiscard]] std::optional<double> value() const { return count > 0 ? std::optional(sum / count) : std::nullopt; }
  };

  struct Interval {
    TimePoint point;
    // These go with the rate, so they leave out the other phases, in which clocks differ.
    Mean gbps{};
    Mean core_mhz{};
    Mean memory_mhz{};
    Sensors under_traffic{};

    void absorb(const Interval& other);
  };

  Interval& interval_at(double now);
  static std::vector<double> values(std::span<const Interval> part, Mean Interval::* mean);
  static std::optional<std::string> change_of_memory_clock(std::span<const Interval> loaded, size_t index);
  static std::map<double, std::vector<Interval>> by_memory_clock(const std::vector<Interval>& loaded);
  void explain_drop(std::span<const Interval> loaded, size_t start, TrialResult& result) const;

  std::vector<Interval> intervals_;
  double width_ = 1.0 / 32;
  Sensors latest_;
  u64 samples_ = 0;
  std::map<std::string, ThrottleCount> throttle_counts_;
};

}  // namespace vramwalk
