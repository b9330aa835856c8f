// What the first line of a report says, and what it must not claim.
#include "judge/diagnosis.h"

#include <gmock/gmock.h>

#include "judge/clock_setting.h"
#include "judge/clocks.h"
#include "judge/heat.h"
#include "report/formats.h"
#include "unit/recorded_run.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

BadRange word_with(u64 offset, u32 bits, Signature signature, u64 errors = 2) {
  BadRange bad = BadRange::of_word({offset, 0, bits});
  bad.errors = errors;
  bad.signature = signature;
  bad.test = "march";
  return bad;
}

// `count` words that lie evenly over the first `bytes`.
ErrorsFound words_across(u64 bytes, u64 count, u32 bits) {
  ErrorsFound found;
  for (u64 index = 0; index < count; ++index)
    found.ranges.push_back(word_with((bytes / count * index) + (index * 4), bits, Signature::transient, 1));
  return found;
}

ErrorsFound alias_of(Range range, i64 distance) {
  BadRange bad = word_with(range.begin, ~0U, Signature::alias, range.size() / 4);
  bad.range = range;
  bad.alias_distance = distance;
  return {{bad}};
}

Diagnosis diagnosis_with(const std::vector<Event>& events) {
  return diagnose(as_stored(result_with(events)).trials.at(0));
}

TEST(Diagnoses, CountBadCells) {
  const BadRange cell = word_with(5 * kMiB, 8, Signature::stuck);
  EXPECT_EQ(diagnosis_with({ErrorsFound{{cell}}}).clause, "has one bad memory cell");
  const ErrorsFound two{{cell, word_with(9 * kMiB, 8, Signature::stuck)}};
  EXPECT_EQ(diagnosis_with({two}).clause, "has 2 bad memory cells");
  EXPECT_EQ(diagnosis_with({two, CellTried{{kMiB, kSequential, CellStatus::wrong}}}).clause, "has one bad memory cell")
      << "which a new allocation has moved";
  EXPECT_EQ(diagnosis_with({ErrorsFound{{word_with(kMiB, 8, Signature::disturbed, 1)}}}).clause,
            "returned wrong data once");
}

TEST(Diagnoses, BlameADataLineOnlyForFewBitsAllOverTheMemory) {
  EXPECT_THAT(diagnosis_with({words_across(kGiB, 20, 1U << 13U)}).clause,
              HasSubstr("one bad data line to its memory: bit 13"));
  EXPECT_THAT(diagnosis_with({words_across(kGiB, 20, 0x200020)}).clause, HasSubstr("one bad data line"));
  EXPECT_THAT(diagnosis_with({words_across(kGiB, 20, 0xff)}).clause, HasSubstr("has bad data lines"));
  EXPECT_EQ(diagnosis_with({words_across(kMiB, 20, 1U << 13U)}).defect, Defect::other);
  EXPECT_EQ(diagnosis_with({words_across(kGiB, 3, 1U << 13U)}).defect, Defect::other);
  EXPECT_EQ(diagnosis_with({words_across(kGiB, 20, ~0U)}).defect, Defect::other);
}

TEST(Diagnoses, KeepCellsApartFromADataLine) {
  EXPECT_THAT(diagnosis_with({words_across(kGiB, 20, 1U << 13U), wrong_bit(1)}).clause,
              HasSubstr("one bad data line to its memory: bit 13 goes wrong at many addresses, and bit 1 at few"));
  ErrorsFound leaking = words_across(kGiB, 20, 8);
  for (BadRange& bad : leaking.ranges) bad.signature = Signature::retention;
  EXPECT_EQ(diagnosis_with({leaking}).clause, "has memory cells that lose their data");
}

TEST(Diagnoses, SuspectTheDriverOfPagesThatReadAsZero) {
  BadRange zeros = BadRange::of_word({16 * kMiB, ~0U, 0});
  zeros.range.end = 32 * kMiB;
  zeros.errors = zeros.range.size();
  EXPECT_THAT(diagnosis_with({ErrorsFound{{zeros}}}).advice, ElementsAre(HasSubstr("another version of the driver")));
}

TEST(Diagnoses, CallOnlyALargeOverlapMissingMemory) {
  const Result fake = result_with({alias_of({0, 512 * kMiB}, 512 * kMiB)});
  EXPECT_EQ(diagnose(fake.trials.at(0)).clause, "has less memory than it claims: about 512 MiB, not 1024 MiB");
  EXPECT_THAT(fake.trials.at(0).findings.at(0).action, AllOf(HasSubstr("Return the card"), Not(HasSubstr("again"))));
  EXPECT_EQ(diagnosis_with({alias_of({0, 2 * kMiB}, 512 * kMiB)}).defect, Defect::other);
}

TEST(Diagnoses, NameEveryBadPart) {
  const Found core{{.kind = FindingKind::miscalculation, .subject = {Component::multiprocessor, 5, "fp32"}}};
  const Found link{{.kind = FindingKind::link_corruption, .subject = {Component::link, {}, "", kHostPeer}}};
  const Diagnosis all = diagnosis_with({wrong_bit(3), core, link});
  EXPECT_EQ(all.clause,
            "has one bad memory cell, and has one bad core (multiprocessor 5), and has one bad link: data is corrupted "
            "on the link to the host, or else in the host's RAM");
  EXPECT_THAT(all.advice, ::testing::SizeIs(3));
}

TEST(Diagnoses, LeaveTheCardOutWhereASecondOpinionPointsToTheDriver) {
  const Diagnosis cleared = diagnose(result_with({wrong_bit(3)}).trials.at(0), {{"cuda:0", "vulkan:0", "stack", ""}});
  EXPECT_EQ(cleared.defect, Defect::driver);
  EXPECT_THAT(cleared.advice, ElementsAre(Not(HasSubstr("card"))));
}

TEST(ClockSettings, AreInTheUnitOfEachTool) {
  TrialResult trial;
  std::vector<ClockStep>& steps = trial.telemetry.clocks.steps;
  steps = {{9501, 0}, {9801, 600}};
  EXPECT_EQ(advice_on_setting(trial, steps[1]),
            "Set the memory offset to +300 or less in MSI Afterburner, which is +600 in LACT or nvidia-settings.");
  trial.info.platform = Platform::windows;
  steps[1].memory_offset = 300;
  EXPECT_EQ(advice_on_setting(trial, steps[1]), "Set the memory offset to +300 or less in MSI Afterburner.")
      << "from a driver that counts in megahertz";
  trial.info = {.backend = "hip", .chip = "gfx1100", .bus_bits = 384};
  steps = {{1249}, {1350}};
  EXPECT_EQ(advice_on_setting(trial, steps[1]),
            "Set the memory clock to 1350 MHz or less, which LACT shows as 2700 MHz.");
}

// Six minutes of `standard` on a card that warms from 40 to 85 °C. Its first round ends after 100 s.
class WarmingCard : public ::testing::Test {
 protected:
  static double celsius_at(double seconds) { return std::round(85 - (45 * std::exp(-seconds / 80))); }

  WarmingCard() {
    trial.tests = {{TestStatus::finished, {"march", 130, 0, 0, 130}},
                   {TestStatus::finished, {"access", 98, 0, 0, 1}},
                   {TestStatus::finished, {"toggle", 132, 0, 0, 130}}};
    for (int second = 0; second <= 360; second += 2)
      trial.telemetry.timeline.emplace_back(TimePoint{1.0 * second}).peak.core_celsius = celsius_at(second);
  }

  // From `onset` on, the test meets errors at so many places every `period` seconds.
  [[nodiscard]] TrialResult failing(const char* test, size_t onset, size_t period, size_t places) const {
    TrialResult failed = trial;
    failed.verdict = Verdict::fail;
    BadRange bad{.range = {0, kMiB}, .samples = std::vector<Sample>(std::min(places, kMaxRangeSamples))};
    for (size_t second = onset; second <= 360; second += period)
      bad.errors += failed.telemetry.timeline.at(second / 2).errors = places;
    const auto seconds = static_cast<double>(onset);
    failed.findings = {{.test = test, .errors = bad, .first_seen = Moment{seconds, celsius_at(seconds)}}};
    return failed;
  }

  [[nodiscard]] std::optional<double> onset_with(const char* test, size_t onset, size_t period, size_t places) const {
    const auto found = heat_onset_of(failing(test, onset, period, places));
    return found ? std::optional(found->failing_celsius) : std::nullopt;
  }

  TrialResult trial;
};

TEST_F(WarmingCard, IsBadWhenHotIfATestThatHadPassedKeepsFailing) {
  EXPECT_EQ(onset_with("march", 200, 2, 1), 81);
  EXPECT_EQ(onset_with("toggle", 200, 2, 1000), 81);
  EXPECT_EQ(onset_with("march", 102, 2, 1000), 72) << "after a single clean run";
}

TEST_F(WarmingCard, IsGivenNoThresholdThatNoTestHasShown) {
  EXPECT_EQ(diagnose(failing("toggle", 60, 2, 1000)).clause, "goes wrong only when hot: at 64 °C, though not at 40 °C")
      << "another test met the errors first, and the march had passed only at the start";
}

TEST_F(WarmingCard, IsNotSaidToBeRepairedWhenHotByACoolerRun) {
  TrialResult cool = trial;
  cool.verdict = Verdict::pass;
  cool.telemetry.peak.core_celsius = 60;
  const auto repair = judge_repair(failing("march", 200, 2, 1000), cool, 360, 360);
  EXPECT_THAT(describe_repair(repair.value_or(Repair{})), HasSubstr("but only up to 60 °C: it had failed at 81 °C"));
}

TEST_F(WarmingCard, MayOweTheErrorsOfAHigherClockToHeat) {
  TrialResult failed = failing("march", 200, 2, 1000);
  failed.plan.job.options.until_stopped = true;
  failed.telemetry.clocks = judge_clocks({{9000, 0, 50, kGiB}, {9100, 200, 310, kGiB, {}, {}, 1000}});
  const auto diagnosis_if_raised_at = [&](double seconds) {
    for (TimePoint& point : failed.telemetry.timeline) point.peak.memory_mhz = point.seconds < seconds ? 9000 : 9100;
    return diagnose(failed).clause;
  };
  EXPECT_THAT(diagnosis_if_raised_at(50), HasSubstr("when overclocked to +100 MHz, or else when hot"));
  EXPECT_THAT(diagnosis_if_raised_at(198), HasSubstr("only when overclocked, at +100 MHz"));
}

TEST_F(WarmingCard, HasItsErrorsDrawnOnItsTemperature) {
  trial.info.name = "X1";
  Result result;
  result.verdict = Verdict::fail;
  result.trials = {failing("march", 200, 2, 1000)};
  EXPECT_THAT(report_text(result), AllOf(::testing::StartsWith("FAIL: X1 goes wrong only when hot, from 81 °C on.\n"),
                                         says("check its fans and thermal pads")));
  const std::string page = report_page(result);
  EXPECT_THAT(page.substr(0, page.find("<details>")),
              AllOf(HasSubstr("Temperature over time"), HasSubstr("errors from 81 °C"), HasSubstr(R"(class="error")")));
}

TEST_F(WarmingCard, IsNotCalledThatForADefectThatWasAlwaysThere) {
  EXPECT_EQ(onset_with("march", 0, 2, 1000), std::nullopt);
  EXPECT_EQ(onset_with("toggle", 100, 2, 1000), std::nullopt) << "only a late test can find it";
  EXPECT_EQ(onset_with("march", 102, 2, 1), std::nullopt) << "the first run's data missed one cell";
  EXPECT_EQ(onset_with("march", 160, 70, 1), std::nullopt) << "a rare error";
  EXPECT_EQ(onset_with("march", 300, 200, 1000), std::nullopt) << "one burst";
  TrialResult leaking = failing("toggle", 60, 2, 1000);
  leaking.findings.front().errors.emplace(BadRange{.range = {0, kMiB},
                                                   .errors = 150000,
                                                   .signature = Signature::retention,
                                                   .samples = std::vector<Sample>(kMaxRangeSamples)});
  EXPECT_FALSE(heat_onset_of(leaking)) << "only slow tests can find it";
}

TEST_F(WarmingCard, IsNotCalledThatLongAfterItsTemperatureHasSettled) {
  for (TimePoint& point : trial.telemetry.timeline) point.peak.core_celsius = point.seconds < 20 ? 40 : 81;
  EXPECT_EQ(onset_with("march", 200, 2, 1000), std::nullopt);
}

}  // namespace
}  // namespace vramwalk::test
