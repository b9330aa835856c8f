#include "judge/test_history.h"

#include <utility>

#include "judge/coverage.h"
#include "judge/slowness.h"

namespace vramwalk {

void TestHistory::add(const Progress& progress, TrialResult& result) {
  progress_ = progress;
  spilled_bytes_ = std::max(spilled_bytes_, progress.spilled_bytes);
  if (!progress.launch_shape.empty()) result.memory.launch_shape = progress.launch_shape;
  for (const Range& range : progress.tested) tested_.add(range);
  for (const Range& range : progress.in_both_polarities) in_both_polarities_.add(range);
  seconds_under_test_ = std::max(seconds_under_test_, progress.seconds);
  if (!progress.test.empty()) result.rounds = std::max(result.rounds, progress.round);
}

void TestHistory::restart(TrialResult& result) {
  ++result.restarts;
  result.memory.checked_bytes += progress_.checked_bytes;
  result.moved_bytes += std::exchange(progress_, {}).moved_bytes;
}

void TestHistory::stop(TrialResult& result) {
  is_stopped_ = true;
  TestFinished counted;
  for (const TestResult& test : result.tests) counted.add(test.totals);
  for (TestResult& test : result.tests) {
    if (test.totals.test != progress_.test || test.totals.test == kSelfCheckName || test.status == TestStatus::not_run)
      continue;
    test.status = TestStatus::finished;
    test.totals.seconds += std::max(0.0, seconds_under_test_ - counted.seconds);
    test.totals.moved_bytes += subtract_or_zero(result.moved_bytes + progress_.moved_bytes, counted.moved_bytes);
  }
}

void TestHistory::report_to(TrialResult& result) const {
  result.moved_bytes += progress_.moved_bytes;
  result.memory.checked_bytes += progress_.checked_bytes;
  result.memory.tested = tested_.ranges();
  result.memory.tested_bytes = tested_.bytes();
  result.memory.typical_gbps = typical_gbps_of(result.memory.speeds);
  leave_out_spill(result, spilled_bytes_);
  measure_coverage(result, in_both_polarities_.ranges(), seconds_under_test_);
  if (is_stopped_) result.asked.seconds.reset();
}

void add_to(TrialResult& result, const TestStarted& started) {
  for (TestResult& test : result.tests) {
    if (test.totals.test == started.test) test.status = TestStatus::unfinished;
  }
}

void add_to(TrialResult& result, const TestFinished& finished) {
  for (TestResult& test : result.tests) {
    if (test.totals.test != finished.test) continue;
    test.status = TestStatus::finished;
    test.totals.add(finished);
  }
}

void add_to(TrialResult& result, const TestSkipped& skipped) {
  for (TestResult& test : result.tests) {
    if (test.totals.test == skipped.test) test = {TestStatus::skipped, test.totals, skipped.reason};
  }
}

}  // namespace vramwalk
