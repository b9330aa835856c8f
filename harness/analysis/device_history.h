#pragma once

#include <optional>

#include "core/result.h"

namespace vramwalk {

// One device's events, folded into its result. Memory stays bounded however many there are.
class DeviceHistory {
 public:
  DeviceHistory(const DeviceInfo& info, const std::vector<std::string>& tests);

  [[nodiscard]] const DeviceInfo& info() const { return result_.info; }
  void add(const Event& event);
  [[nodiscard]] bool has_failed() const { return !errors_.empty() || !result_.findings.empty(); }
  [[nodiscard]] DeviceResult result(const RunOptions& options) const;

 private:
  void on(const ArenaTaken& arena) { result_.arena = arena; }
  void on(const TestStarted& started);
  void on(const TestFinished& finished);
  void on(const Progress& progress) { progress_ = progress; }
  void on(const ErrorsFound& found) { add_bad_ranges(errors_, found.ranges); }
  void on(const CountersCorrupted& corrupted);
  void on(const SpeedsMeasured& speeds);
  void on(const RatesMeasured& rates) { result_.rates = rates.rates; }
  void on(const Problem& problem);
  void on(const DeviceFailed& failure);
  void on(const WorkerFinished& /*finished*/) { finished_ = true; }
  void on(const WorkerEnded& end);
  void on(const auto& /*event_of_the_run*/) {}

  void add_failure(FindingKind kind, const std::string& message);
  [[nodiscard]] std::string whereabouts() const;

  DeviceResult result_;
  Progress progress_;
  std::vector<BadRange> errors_;
  std::string speed_test_;
  bool finished_ = false;
  bool ended_ = false;
};

}  // namespace vramwalk
