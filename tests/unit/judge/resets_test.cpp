// Resets by Windows: the retry, and what one or two of them come to.
#include <gmock/gmock.h>

#include "scheduler/scheduler.h"
#include "unit/recorded_run.h"

namespace vramwalk::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class WindowsResets : public ::testing::Test {
 protected:
  WindowsResets() {
    plan.job.device.platform = Platform::windows;
    plan.job.device.under_wddm = true;
    progress.in_both_polarities = progress.tested;
  }

  void add(const std::vector<Event>& events) {
    for (const Event& event : events) run.add("cuda:0", event);
  }

  // Starts the next worker, which tests until it meets `end`. Returns its job.
  Job work(const std::vector<Event>& end) {
    if (run.history.trials().empty()) run.plan(plan);
    const NextJob next = next_job(run.history, "cuda:0", {}).value_or(NextJob{});
    add({next.opening, DeviceFound{plan.job.device}, KernelsLoaded{}, ArenaTaken{"ptx", kGiB, 0, kGiB, {0, kGiB}},
         progress, TestFinished{"march"}});
    add(end);
    add({WorkerEnded{}});
    return next.trial.job;
  }

  TrialResult finish() {
    EXPECT_FALSE(next_job(run.history, "cuda:0", {}));
    return run.finish().trials.at(0);
  }

  const Event reset = DeviceFailed{"error 702", true};
  TrialPlanned plan = RecordedRun::trial_on(RecordedRun::card(0));
  Progress progress{"march", "", Range{0, kMiB}, 1, 1, kGiB, {{0, kGiB}}};
  RecordedRun run;
};

TEST_F(WindowsResets, ASecondWithNothingElseOnTheCardFailsIt) {
  work({reset});
  EXPECT_TRUE(work({OthersMeasured{0.03}, reset}).recovery.follows_reset);
  const TrialResult trial = finish();
  EXPECT_EQ(trial.verdict, Verdict::fail);
  EXPECT_THAT(transformed(trial.findings, &Finding::kind), ElementsAre(FindingKind::hang));
  EXPECT_THAT(trial.problems, IsEmpty());
}

TEST_F(WindowsResets, ASecondBesideAGameOrWithoutFiguresFailsNoCard) {
  for (const auto& [others, why] :
       {std::pair{std::optional(0.9), "close that program"}, {std::nullopt, "does not tell"}}) {
    run = {};
    work({reset});
    work({OthersMeasured{others}, reset});
    const TrialResult trial = finish();
    EXPECT_EQ(trial.verdict, Verdict::incomplete);
    EXPECT_THAT(trial.problems, ElementsAre(HasSubstr(why)));
  }
}

TEST_F(WindowsResets, OneThatDoesNotComeBackInAWholeNewRunIsANote) {
  plan.duration = 360;
  progress.seconds = 359;
  work({reset});
  progress.seconds = 360;
  const Recovery retry = work({OthersMeasured{0.0}, WorkerFinished{}}).recovery;
  EXPECT_EQ(retry.elapsed_seconds, 0) << "the card has cooled";
  EXPECT_THAT(retry.finished_tests, IsEmpty());
  const TrialResult trial = finish();
  EXPECT_EQ(trial.verdict, Verdict::pass);
  EXPECT_THAT(trial.notes, ElementsAre(HasSubstr("Windows reset the card, during march")));
}

TEST_F(WindowsResets, ALongRunGrowsByTenMinutesAtMost) {
  plan.duration = 7200;
  for (const auto& [reset_at, resumed_at] : {std::pair{7100.0, 6600.0}, {1000.0, 1000.0}}) {
    run = {};
    progress.seconds = reset_at;
    work({reset});
    EXPECT_EQ(work({}).recovery.elapsed_seconds, resumed_at);
  }
}

TEST_F(WindowsResets, AShorterRetryOrOneAfterAnOverclockClearsNoCard) {
  Sensors overclocked;
  overclocked.core_offset = 200;
  work({TestStarted{"march"}, SensorsRead{overclocked}, reset});
  work({WorkerFinished{}});
  EXPECT_THAT(finish().problems, ElementsAre(HasSubstr("the card was overclocked")));

  run = {};
  plan.duration = 3600;
  progress.seconds = 3300;
  work({reset});
  progress.seconds = 3600;
  work({WorkerFinished{}});
  EXPECT_THAT(finish().problems, ElementsAre(HasSubstr("the tests then ran for only 10 min")));
}

TEST_F(WindowsResets, AGameThatTakesMemoryDuringTheRetryIsAnotherProgram) {
  work({reset});
  progress.spilled_bytes = 100 * kMiB;
  work({OthersMeasured{0.0}, reset});
  EXPECT_EQ(finish().verdict, Verdict::incomplete);
}

TEST_F(WindowsResets, OneIsNeverClearedWhileTheUserMovesTheClockOrStopsTheRun) {
  work({reset});
  EXPECT_THAT(run.history.result().trials.at(0).problems, ElementsAre(HasSubstr("Windows reset the card")));
  run = {};
  plan.job.options.until_stopped = true;
  work({reset});
  work({WorkerFinished{}});
  EXPECT_EQ(finish().verdict, Verdict::incomplete);
}

TEST_F(WindowsResets, AFaultThatTheEventLogCallsAResetIsOne) {
  const std::vector<Event> logged{DeviceFailed{"error 719"}, DriverReported{"4101", "reset", Cause::watchdog, ""}};
  work(logged);
  EXPECT_FALSE(run.history.has_failed());
  std::vector<Event> again{OthersMeasured{0.0}};
  extend(again, logged);
  EXPECT_THAT(work(again).recovery.fault_search, IsEmpty());
  EXPECT_THAT(transformed(finish().findings, &Finding::kind), ElementsAre(FindingKind::hang));
}

}  // namespace
}  // namespace vramwalk::test
