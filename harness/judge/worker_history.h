#pragma once

#include "judge/fault_history.h"
#include "judge/grid_history.h"
#include "judge/reset_history.h"
#include "model/trial_result.h"

namespace vramwalk {

// How a trial's workers started and ended, and the faults and hangs that ended them.
class WorkerHistory {
 public:
  // What is known of the trial when a worker fails or ends.
  struct Situation {
    TrialResult& result;
    const Progress& progress;
    Moment now;
    bool has_other_processes = false;
    bool has_failed = false;

    [[nodiscard]] bool is_on_vulkan() const { return result.info.backend == "vulkan" || progress.is_on_twin; }
  };

  void add(const DeviceFailed& failure, const Situation& at);
  void add(const WorkerEnded& end, const Situation& at);
  // The last worker's fault has proved to be a reset by Windows.
  void count_fault_as_reset(const Situation& at);
  void restart(const Recovery& recovery);

  // Where nothing was wrong with the card.
  [[nodiscard]] TrialOutcome outcome(const TrialResult& result) const;

  [[nodiscard]] bool has_faulted() const { return !faults.empty() || grid.fault_count() > 0; }

  FaultHistory faults;
  GridHistory grid;
  std::vector<Finding> hangs;
  ResetHistory resets;
  bool started = false;
  bool appeared = false;  // the device, to a worker
  bool finished = false;  // every test
  bool ended = false;     // the latest worker
  bool just_faulted = false;
  bool faulted_in_cell = false;    // of a walk's grid, when it last faulted
  bool faulted_on_vulkan = false;  // likewise
  bool just_interrupted = false;   // by another card's reset, or a first one by Windows
  bool was_reset = false;
  bool blocks_fallback = false;
  bool has_telemetry_worker = false;
  bool is_driver_hung = false;  // outside a launch

 private:
  void add_failure(FindingKind kind, const std::string& message, const Situation& at);
  void add_reset(const Situation& at);

  std::pair<FaultHistory, GridHistory> before_last_fault_;
  bool crashed_ = false;
  bool stopped_ = false;
  u64 interruptions_ = 0;
};

// ", during march up(r0,w1)".
std::string during(const Progress& progress);

}  // namespace vramwalk
