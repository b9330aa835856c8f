#pragma once

#include <optional>

#include "analysis/fault_history.h"
#include "analysis/health_history.h"
#include "analysis/timeline.h"

namespace vramwalk {

// One trial's events, folded into its result. Memory stays bounded however many there are.
class DeviceHistory {
 public:
  explicit DeviceHistory(const TrialPlanned& plan);

  [[nodiscard]] const TrialPlanned& plan() const { return result_.plan; }
  void add(const Event& event, double now);
  [[nodiscard]] bool has_started() const { return started_; }
  [[nodiscard]] TrialOutcome outcome() const;
  [[nodiscard]] bool has_wrong_data_in_own_family() const {
    return !errors_.empty() && can_run(result_.info.chip, result_.info.target);
  }
  [[nodiscard]] bool has_failed() const {
    return !errors_.empty() || !result_.findings.empty() || !faults_.empty() || miscalculated_.launches > 0 ||
           health_.has_failed();
  }

  // The card hung or was reset, and the same work must not be given to it again.
  [[nodiscard]] bool was_reset() const { return was_reset_ || (!faults_.empty() && health_.saw_timeout()); }

  // What a further worker should do, where the last one faulted, was interrupted or left the counters unread.
  [[nodiscard]] std::optional<Job> next_job() const;

  [[nodiscard]] DeviceResult result() const;

 private:
  void on(const TrialStarted& /*started*/) { started_ = true; }
  void on(const DeviceFound& found);
  void on(const KernelsLoaded& /*loaded*/) { result_.loaded = true; }
  void on(const Note& note);
  void on(const HostLimitsRead& read) { result_.host_limits = read.limits; }
  void on(const HostLimitReached& reached);
  void on(const SensorsRead& read) { timeline_.add_sensors(now_, read.sensors); }
  void on(const LoadMeasured& load) { timeline_.add_rate(now_, load.gbps); }
  void on(const HealthRead& read) { health_.add(read, moment()); }
  void on(const DriverReported& report) { health_.add(report, moment()); }
  void on(const Examining& /*examining*/) { examined_ = true; }
  void on(const Miscalculated& wrong);
  void on(const ArenaTaken& arena) { result_.arena = arena; }
  void on(const TestStarted& started);
  void on(const TestFinished& finished);
  void on(const TestSkipped& skipped);
  void on(const Progress& progress);
  void on(const ErrorsFound& found);
  void on(const CountersCorrupted& corrupted);
  void on(const SpeedsMeasured& speeds);
  void on(const RatesMeasured& rates);
  void on(const LatenciesMeasured& latencies) { result_.latencies = latencies.bins; }
  void on(const SizeTried& tried);
  void on(const WorkerRestarted& restarted);
  void on(const Problem& problem);
  void on(const DeviceFailed& failure);
  void on(const WorkerFinished& /*finished*/) { finished_ = true; }
  void on(const WorkerEnded& end);
  void on(const auto& /*event_of_the_run*/) {}

  [[nodiscard]] Moment moment() const { return {now_, timeline_.celsius()}; }
  [[nodiscard]] std::optional<Recovery> recovery() const;
  void add_findings(DeviceResult& result) const;
  void add_telemetry(DeviceResult& result) const;
  void add_faults(DeviceResult& result) const;
  void add_interruption();
  void add_failure(FindingKind kind, const std::string& message);
  [[nodiscard]] std::string whereabouts() const;

  DeviceResult result_;
  Progress progress_;
  std::vector<BadRange> errors_;
  FaultHistory faults_;
  HealthHistory health_;
  Timeline timeline_;
  Miscalculated miscalculated_;
  Moment speed_map_moment_;
  RangeSet tested_;
  RangeSet in_both_polarities_;
  double seconds_under_test_ = 0;
  Progress at_speed_map_;
  std::vector<Finding> host_limits_;
  double now_ = 0;
  u64 spilled_bytes_ = 0;
  u64 interruptions_ = 0;
  bool started_ = false;
  bool appeared_ = false;
  bool crashed_ = false;
  bool stopped_ = false;
  bool examined_ = false;
  bool just_faulted_ = false;
  bool just_interrupted_ = false;
  bool was_reset_ = false;
  bool blocks_fallback_ = false;
  bool finished_ = false;
  bool ended_ = false;
};

}  // namespace vramwalk
