#pragma once

#include "model/trial_result.h"

namespace vramwalk {

// On average, since a result keeps only each test's totals.
inline double seconds_per_run(const TestResult& test) {
  return test.totals.seconds / static_cast<double>(std::max<u64>(1, test.totals.runs));
}

// What a trial's tests have covered and measured, over all its workers.
class TestHistory {
 public:
  void add(const Progress& progress, TrialResult& result);
  void restart(TrialResult& result);

  // The user has ended the tests, and the one that was running counts for as far as it got.
  void stop(TrialResult& result);

  // The latest word of the worker.
  [[nodiscard]] const Progress& progress() const { return progress_; }
  // Needs the speed map and the sensors' peaks in `result`.
  void report_to(TrialResult& result) const;

 private:
  Progress progress_;
  RangeSet tested_;
  RangeSet in_both_polarities_;
  double seconds_under_test_ = 0;
  u64 spilled_bytes_ = 0;
  bool is_stopped_ = false;
};

void add_to(TrialResult& result, const TestStarted& started);
void add_to(TrialResult& result, const TestFinished& finished);
void add_to(TrialResult& result, const TestSkipped& skipped);

}  // namespace vramwalk
