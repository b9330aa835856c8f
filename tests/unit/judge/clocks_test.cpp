// The table by memory clock, and the end of `watch`, from events at times that the test chooses.
#include <gmock/gmock.h>

#include "base/random.h"
#include "judge/clocks.h"
#include "report/formats.h"
#include "unit/recorded_run.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr double kDefaultMhz = 9000;
constexpr double kTick = 0.5;

class Watched : public ::testing::Test {
 protected:
  Watched() {
    plan.job.device.name = "NVIDIA GeForce RTX 3090";
    plan.job.device.memory_khz = static_cast<u32>(kDefaultMhz * 1e3);
    plan.job.options.until_stopped = true;
    sensors.core_mhz = 1900;
    sensors.other_processes = 0;
    progress.in_both_polarities = progress.tested;
  }

  void add(const Event& event) { run.add("cuda:0", event, now); }

  // The clock is read at the end of each tick, so the first errors and rates at a new one come before its reading.
  void hold(std::optional<double> mhz, double gbps, double seconds, u64 errors_per_tick = 0) {
    if (now == 0) begin();
    sensors.memory_mhz = mhz;
    for (int tick = 0; tick < seconds / kTick; ++tick) {
      now += kTick;
      progress.seconds += kTick;
      progress.checked_bytes += 100 * kGiB;
      progress.errors += errors_per_tick;
      if (errors_per_tick > 0) add(wrong_bit(3, errors_per_tick, Signature::transient));
      add(progress);
      add(LoadMeasured{gbps * (1 - ratio(random.below(30), 10000)), kTick});
      now += 0.01;
      add(SensorsRead{sensors});
    }
  }

  TrialResult stop(bool card_answers = true) {
    if (card_answers) add(StopConfirmed{});
    add(WorkerEnded{Ending::stopped, "it was stopped before the end", ""});
    run.add("", RunEnded{"Ctrl-C"}, now);
    return run.history.result().trials.at(0);
  }

  [[nodiscard]] std::string text() const { return report_text(run.history.result()); }

  RecordedRun run;
  TrialPlanned plan = RecordedRun::trial_on(RecordedRun::card(0));
  Sensors sensors;
  Progress progress{"march", "", Range{0, kMiB}, 1, 1, kGiB, {{0, kGiB}}};
  Random random{1};
  double now = 0;

 private:
  void begin() {
    run.plan(plan);
    Sensors idle;
    idle.memory_mhz = 405;
    for (const Event& event : std::vector<Event>{TrialStarted{}, SensorsRead{idle}, KernelsLoaded{},
                                                 ArenaTaken{"ptx", kGiB, 0, kGiB, {0, kGiB}}, TestStarted{"march"}})
      add(event);
  }
};

TEST_F(Watched, TheTableNamesWhereRetriesAndErrorsBegin) {
  hold(9000, 800, 10);
  hold(9500, 844, 10);
  hold(10000, 840, 10);
  hold(10500, 700, 10, 2);
  const TrialResult trial = stop();
  const ClockTable& clocks = trial.telemetry.clocks;
  EXPECT_THAT(transformed(clocks.steps, &ClockStep::memory_mhz), ::testing::ElementsAre(9000, 9500, 10000, 10500));
  EXPECT_THAT(transformed(clocks.steps, &ClockStep::errors), ::testing::ElementsAre(0, 0, 0, 40));
  EXPECT_EQ(clocks.rate_limit_mhz, 9500);
  EXPECT_EQ(clocks.highest_clean_mhz, 10000);
  EXPECT_NEAR(clocks.at(10000).seconds, 10, 1);
  ASSERT_EQ(trial.findings.size(), 1) << "and no rate-drop";
  EXPECT_THAT(trial.findings[0].action,
              AllOf(HasSubstr("Set the memory clock to 9500 MHz or less"), Not(HasSubstr("return"))));
}

TEST_F(Watched, ACleanRunStillEndsWithTheOffsetToSet) {
  for (const auto& [offset, gbps] : {std::pair{0, 900}, {300, 930}, {600, 931}}) {
    sensors.memory_offset = 2 * offset;
    hold(kDefaultMhz + offset, gbps, 10);
  }
  EXPECT_EQ(stop().verdict, Verdict::pass);
  EXPECT_THAT(text(), AllOf(says("got no faster beyond +300 MHz. Stay at or below that."),
                            says("+300 or less in MSI Afterburner")));
}

TEST_F(Watched, ErrorsJustAfterAStepDownBelongToTheHigherClock) {
  hold(10500, 900, 5, 1);
  hold(10000, 880, 1, 1);
  hold(10000, 880, 10);
  EXPECT_EQ(stop().telemetry.clocks.highest_clean_mhz, 10000);
}

TEST_F(Watched, ACleanClockAboveAFailingOneIsNotNamed) {
  hold(9000, 800, 10);
  hold(9500, 844, 10, 1);
  hold(9500, 844, 2);
  hold(10000, 888, 10);
  EXPECT_EQ(stop().telemetry.clocks.highest_clean_mhz, 9000);
}

TEST_F(Watched, SmallStepsAndAWaveringReadingShowNoLimit) {
  for (double mhz = 9000; mhz <= 9400; mhz += 25) {
    hold(mhz, mhz / 11, 3);
    hold(mhz + 1, mhz / 11, 3);
  }
  const TrialResult trial = stop();
  EXPECT_EQ(trial.telemetry.clocks.steps.size(), 17);
  EXPECT_EQ(trial.telemetry.clocks.rate_limit_mhz, std::nullopt);
  EXPECT_EQ(trial.verdict, Verdict::pass);
}

TEST_F(Watched, ARateThatFallsWithAChangeOfClockIsNoFinding) {
  for (const bool is_watch : {true, false}) {
    run = {};
    now = 0;
    plan.job.options.until_stopped = is_watch;
    hold(9000, 800, 20);
    hold(9300, 650, 20);
    EXPECT_THAT(stop().findings, IsEmpty()) << is_watch;
  }
  EXPECT_THAT(text(), says("after the memory clock changed"));
}

TEST_F(Watched, ARateThatFallsAtOneClockIsStillAFinding) {
  hold(9000, 800, 20);
  hold(9000, 650, 20);
  EXPECT_TRUE(stop().has(FindingKind::rate_drop));
}

TEST_F(Watched, ALaterChangeOfClockDoesNotExcuseIt) {
  for (const bool is_watch : {true, false}) {
    run = {};
    now = 0;
    plan.job.options.until_stopped = is_watch;
    hold(9000, 800, 20);
    hold(9000, 400, 10);
    hold(9100, 404, 30);
    const TrialResult trial = stop();
    ASSERT_TRUE(trial.has(FindingKind::rate_drop)) << is_watch;
    EXPECT_THAT(trial.findings[0].action, Not(HasSubstr("overclocked")));
  }
}

TEST_F(Watched, OneBurstOfErrorsAtAChangeClearsNeitherClock) {
  hold(9000, 800, 10);
  hold(9500, 844, 10);
  hold(10000, 888, kTick, 1);
  hold(10000, 888, 10);
  EXPECT_EQ(stop().telemetry.clocks.highest_clean_mhz, 9000);
  EXPECT_THAT(text(), HasSubstr("9500 MHz is in doubt"));
}

TEST_F(Watched, ACardThatFailsAtItsDefaultClockIsNotExcusedByALaterOverclock) {
  hold(8000, 700, 10);
  hold(9000, 800, 10, 1);
  hold(10000, 880, 10, 1);
  EXPECT_THAT(stop().findings.at(0).action, HasSubstr("return the card"));
}

TEST_F(Watched, AnOffsetIsAnOverclockEvenBelowTheDefault) {
  sensors.memory_offset = 200;
  hold(8850, 800, 10, 1);
  EXPECT_THAT(stop().findings.at(0).action, HasSubstr("Step back to its default clock"));
  EXPECT_THAT(text(), HasSubstr("No clock was clean"));
}

TEST_F(Watched, ACardWithoutOffsetsIsNotToldToGoToStockClocks) {
  sensors.memory_offset = sensors.core_offset = 0;
  hold(9000, 800, 10, 1);
  EXPECT_THAT(stop().findings.at(0).action,
              AllOf(HasSubstr("No overclock explains this"), HasSubstr("return the card")));
}

TEST_F(Watched, EccErrorsAndFaultsCountAgainstTheirClock) {
  HealthRead read;
  read.health.counters[counters::kCorrected] = 5;
  hold(9000, 800, 10);
  add(read);
  hold(9500, 844, 10);
  read.health.counters[counters::kCorrected] = 7;
  add(read);
  hold(9500, 844, 1);
  hold(10000, 888, 10);
  add(DeviceFailed{"an illegal address"});
  const ClockTable clocks = stop().telemetry.clocks;
  EXPECT_EQ(clocks.at(10000).faults, 1);
  EXPECT_EQ(sum_of(clocks.steps, &ClockStep::errors), 2);
  EXPECT_EQ(clocks.highest_clean_mhz, 9000);
}

TEST_F(Watched, TheClockAtWhichTheMachineFrozeIsNotClean) {
  hold(9000, 800, 10);
  hold(9500, 844, 10);
  EXPECT_EQ(run.history.result().trials.at(0).telemetry.clocks.highest_clean_mhz, 9000);
  EXPECT_THAT(text(), HasSubstr("The test ended early at 9500 MHz"));
}

TEST_F(Watched, WithoutAReadingNoClockIsNamed) {
  hold(9000, 800, 10);
  hold(std::nullopt, 800, 30);
  hold(std::nullopt, 800, 5, 1);
  EXPECT_EQ(stop().telemetry.clocks.highest_clean_mhz, std::nullopt);
  EXPECT_THAT(text(), HasSubstr("The memory clock could not be read"));
}

TEST_F(Watched, CtrlCGivesTheVerdictOnTheTimeThatRan) {
  plan.duration = 600;
  hold(9000, 800, 10);
  EXPECT_EQ(stop().tests.at(0).totals.seconds, 10);
  EXPECT_EQ(run.history.result().verdict, Verdict::pass);
}

TEST_F(Watched, CtrlCDuringAHangIsNoPass) {
  hold(9000, 800, 10);
  const TrialResult trial = stop(false);
  EXPECT_EQ(trial.verdict, Verdict::incomplete);
  EXPECT_THAT(trial.summary, HasSubstr("may have hung"));
  EXPECT_EQ(trial.telemetry.clocks.highest_clean_mhz, std::nullopt);
}

TEST_F(Watched, CtrlCWhileAFirstErrorIsExaminedIsNoPass) {
  progress.is_diagnosing = true;
  hold(9000, 800, 1);
  EXPECT_EQ(stop().verdict, Verdict::incomplete);
}

TEST_F(Watched, CtrlCBeforeEveryBitIsCheckedIsNoPass) {
  progress.in_both_polarities = {{0, kMiB}};
  hold(9000, 800, 1);
  EXPECT_THAT(stop().summary, HasSubstr("does not show that every bit was checked"));
}

TEST_F(Watched, AGeForceBelowItsClockForGamesHasThatLeftOpen) {
  hold(8750, 800, 5);
  EXPECT_THAT(missed_clock_of(stop()).value_or(""), HasSubstr("it ran at 8750 MHz of 9000 MHz"));
}

TEST_F(Watched, OnlyTheClockDuringTheTestsOfTheMemoryCounts) {
  hold(kDefaultMhz / 2, 400, 1);
  add(TwinOpened{RecordedRun::card(0, "vulkan")});
  hold(kDefaultMhz, 800, 1);
  progress.is_on_twin = true;
  hold(kDefaultMhz / 2, 400, 4);
  EXPECT_THAT(missed_clock_of(stop()).value_or(""), HasSubstr("it ran at 4500 MHz of 9000 MHz; Vulkan did not"));
}

TEST_F(Watched, AFailureBelowThatClockSaysSoToo) {
  hold(8750, 800, 5, 1);
  EXPECT_THAT(stop().notes, ::testing::ElementsAre(HasSubstr("did not test the memory at the clock of games")));
}

TEST_F(Watched, AGeForceAtItsFullClockHasNot) {
  hold(9000, 800, 5);
  EXPECT_FALSE(missed_clock_of(stop()));
}

}  // namespace
}  // namespace vramwalk::test
