#pragma once

#include "base/text.h"
#include "judge/clock_history.h"
#include "judge/health_history.h"
#include "judge/test_history.h"
#include "judge/timeline.h"
#include "judge/worker_history.h"
#include "model/event.h"
#include "model/gfx_targets.h"

namespace vramwalk {

// Hands each of a trial's events to the part that keeps it, and makes the trial's result from the parts.
// Memory stays bounded however many events there are.
class TrialHistory {
 public:
  explicit TrialHistory(const TrialPlanned& plan);

  void add(const Event& event, double now);

  [[nodiscard]] const TrialPlanned& plan() const { return result_.plan; }
  [[nodiscard]] const WorkerHistory& workers() const { return workers_; }
  [[nodiscard]] const HealthHistory& health() const { return health_; }
  [[nodiscard]] TrialOutcome outcome() const;
  [[nodiscard]] bool has_failed() const;
  [[nodiscard]] bool has_wrong_data_in_own_family() const {
    return !errors_.empty() && can_run(result_.info.chip, result_.info.target);
  }
  // The card hung or was reset, and the same work must not be given to it again.
  [[nodiscard]] bool was_reset() const {
    return workers_.was_reset || (workers_.has_faulted() && health_.saw_timeout());
  }
  // Whether the last worker faulted or was interrupted, and another could take the trial further.
  [[nodiscard]] bool can_go_on() const;
  // Without a verdict, since rules that look at the other trials may still add findings.
  [[nodiscard]] TrialResult result() const;

 private:
  // There is no handler for "any other event", so one that is forgotten here does not compile.
  void on(const RunStarted& /*of_the_run*/) {}
  void on(const MissingBackend& /*of_the_run*/) {}
  void on(const GpusCounted& /*of_the_run*/) {}
  void on(const LogExplained& /*of_the_run*/) {}
  void on(const TrialPlanned& /*of_the_run*/) {}
  void on(const RunEnded& /*of_the_run*/) {}

  void on(const TrialStarted& /*started*/) { workers_.started = true; }
  void on(const DeviceFound& found);
  void on(const CheckedPassively& passive);
  void on(const KernelsLoaded& /*loaded*/) { result_.loaded = true; }
  void on(const TwinOpened& opened);
  void on(const OthersMeasured& others) { workers_.resets.add(others); }
  void on(const Note& note) { add_once(result_.notes, note.message); }
  void on(const Problem& problem);
  void on(const DeviceFailed& failure) { workers_.add(failure, situation()); }
  void on(const StopConfirmed& /*confirmed*/) { is_stop_confirmed_ = true; }
  void on(const WorkerFinished& /*finished*/) { workers_.finished = true; }
  void on(const WorkerEnded& end);
  void on(const WorkerRestarted& restarted);
  void on(const TelemetryWorkerStarted& /*started*/) { workers_.has_telemetry_worker = true; }

  void on(const TestStarted& started);
  void on(const TestFinished& finished) { add_to(result_, finished); }
  void on(const TestSkipped& skipped) { add_to(result_, skipped); }
  void on(const Progress& progress);
  void on(const Found& found);
  void on(const Measured& measured) { extend(result_.measurements, measured.measurements); }

  void on(const ArenaTaken& arena) { result_.memory.arena = arena; }
  void on(const ErrorsFound& found);
  void on(const ErrorsSampled& sampled);
  void on(const CountersCorrupted& corrupted);
  void on(const UnitsTested& tested);
  void on(const SpeedsMeasured& speeds);
  void on(const LatenciesMeasured& latencies) { result_.memory.latencies = latencies.bins; }
  void on(const CellTried& tried) { workers_.grid.add(tried); }
  void on(const CurvesMeasured& curves);
  void on(const HostLimitsRead& read) { result_.memory.host_limits = read.limits; }

  void on(const LoadMeasured& load);
  void on(const SensorsRead& read);
  void on(const HealthRead& read) { health_.add(read, moment()); }
  void on(const PeerRead& read);
  void on(const DriverReported& report);

  [[nodiscard]] Moment moment() const { return {now_, timeline_.celsius()}; }
  WorkerHistory::Situation situation();
  void add_telemetry(TrialResult& result) const;
  void add_peer_telemetry(TrialResult& result) const;
  void add_findings(TrialResult& result) const;
  void add_shortfall(TrialResult& result) const;

  TrialResult result_;
  WorkerHistory workers_;
  TestHistory tests_;
  HealthHistory health_;
  HealthHistory peer_health_;
  Timeline timeline_;
  Timeline peer_timeline_;
  ClockHistory clocks_;
  std::vector<BadRange> errors_;
  std::vector<Finding> found_;
  Finding speed_map_origin_;  // the test, the round and the moment, for its slow ranges
  double now_ = 0;
  bool is_stop_confirmed_ = false;
  bool is_under_load_ = false;
  bool has_logged_reset_ = false;  // since the latest worker started
  u64 kept_samples_ = 0;
};

}  // namespace vramwalk
