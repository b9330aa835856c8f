// What was asked for against what was proved, from events alone.
#include <gmock/gmock.h>

#include "judge/gaps.h"
#include "judge/run_history.h"
#include "os/files.h"
#include "report/redaction.h"
#include "repro/conclusion.h"
#include "scheduler/planning.h"
#include "scheduler/recovery.h"

namespace vramwalk {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class CoverageOfATrial : public ::testing::Test {
 protected:
  CoverageOfATrial() {
    plan.checks = {{"march", {checks::kCoupling, checks::kSpeed, checks::kArithmetic, checks::kRetention}}};
    plan.may_fall_back = true;
    progress.in_both_polarities = progress.tested;
  }

  // A pass, in which `more` happen too.
  Result result(const std::vector<Event>& more = {}) {
    RunHistory history;
    history.add({0, "", run});
    if (log) history.add({0, "", LogExplained{*log}});
    history.add({0, "cuda:0", plan});
    std::vector<Event> events{TrialStarted{}, ArenaTaken{"ptx", kGiB, 0, kGiB, {0, kGiB}}, progress,
                              TestFinished{"march", progress.seconds, progress.seconds}};
    events.insert(events.end(), more.begin(), more.end());
    events.emplace_back(WorkerFinished{});
    for (const Event& event : events) history.add({1, "cuda:0", event});
    history.add({1, "", RunEnded{}});
    return history.result();
  }

  static Event reading(const Counters& counters) {
    HealthRead read{.health = {}, .log_position = {}, .is_last = true};
    read.health.counters = counters;
    return read;
  }

  RunStarted run;
  std::optional<Explanation> log;
  TrialPlanned plan{{{.backend = "cuda", .memory_bytes = kGiB}}, "cuda:0", "quick", {"march"}};
  Progress progress{"march", "", std::nullopt, 1, 1, 0, {{0, kGiB}}};
};

TEST_F(CoverageOfATrial, NeedsBothPolaritiesAndTheWholeTime) {
  EXPECT_EQ(result().verdict, Verdict::pass);
  plan.duration = 10;
  progress.seconds = 4;
  EXPECT_THAT(result().trials[0].problems, ElementsAre("it was under test for 4 s of the 10 s asked for"));
  progress.seconds = 10;
  EXPECT_EQ(result().verdict, Verdict::pass);
  progress.in_both_polarities = {{0, kGiB - 16}};
  EXPECT_THAT(result().trials[0].problems,
              ElementsAre("the run does not show that every bit was checked as both 0 and 1"));
  EXPECT_TRUE(result().gaps.list.empty());
}

TEST_F(CoverageOfATrial, LeadsFromOneRunToTheNext) {
  progress.seconds = 2;
  EXPECT_THAT(transformed(result().gaps.list, &Gap::text),
              ElementsAre("heat", "time (beyond 2 s under test)", "byte-sized access", "the GPU's on-chip memory"));
  EXPECT_EQ(result().gaps.next, "vramwalk run burn-in");
  progress.seconds = 3600;
  EXPECT_FALSE(result().gaps.has(kHeatGap));
  EXPECT_EQ(result().gaps.next, "vramwalk run standard");
  plan.checks["march"].emplace_back(checks::kAccess);
  plan.may_fall_back = false;
  EXPECT_EQ(result().gaps.next, "vramwalk run burn-in --duration 4h --device cuda:0");
  plan.job.options.max_celsius = 70;
  plan.job.options.image = ImageChoice::ptx;
  EXPECT_THAT(result().gaps.next, ::testing::EndsWith("--device cuda:0 --max-temp 70C --image ptx"));
}

TEST_F(CoverageOfATrial, RulesOutTheMemoryOnlyWhenWholeAndWarm) {
  log.emplace().causes.emplace_back().cause = Cause::program;
  const auto ruled_out = [&] {
    Result concluded = result();
    add_conclusion(concluded);
    return concluded.conclusion.value_or(Conclusion{}).ruled_out;
  };
  EXPECT_THAT(ruled_out(), ElementsAre());
  progress.seconds = 600;
  EXPECT_THAT(ruled_out(), ElementsAre(Cause::vram));
  plan.job.device.memory_bytes = 2 * kGiB;
  EXPECT_THAT(ruled_out(), ElementsAre());
}

TEST_F(CoverageOfATrial, CountsRoundsAndTimeAcrossARestart) {
  progress.round = 40;
  progress.seconds = 7;
  progress.in_flight = {0, kMiB};
  TrialHistory history(plan);
  for (const Event& event : std::vector<Event>{ArenaTaken{"ptx", kGiB, 0, kGiB, {0, kGiB}}, progress,
                                               DeviceFailed{"error 700"}, WorkerEnded{}})
    history.add(event, 100);
  const Recovery recovery = recovery_job(history).value_or(Job{}).recovery;
  EXPECT_EQ(std::pair(recovery.round, recovery.elapsed_seconds), std::pair(u64{40}, 7.0));
  history.add(WorkerRestarted{recovery}, 101);
  history.add(Progress{kSelfCheckName, "", std::nullopt, 1, 0, 0, {}}, 102);
  EXPECT_EQ(history.result().rounds, 40);
}

TEST_F(CoverageOfATrial, NamesACounterThatVanishesOrFalls) {
  const Event seven = reading({{counters::kCorrected, 7}});
  EXPECT_THAT(
      result({seven, reading({})}).trials[0].notes,
      Contains(HasSubstr("could no longer be read at the end, so errors may have been missed: corrected_errors")));
  EXPECT_THAT(result({seven, reading({}), seven}).trials[0].notes, ElementsAre());

  const Result reset = result({seven, reading({{counters::kCorrected, 0}}), reading({{counters::kCorrected, 2}})});
  EXPECT_THAT(reset.trials[0].notes, Contains(HasSubstr("fell during the run")));
  EXPECT_EQ(reset.trials[0].findings.at(0).message, "ECC corrected 2 new errors");
}

TEST_F(CoverageOfATrial, IsRedactedInEveryTextAndKeepsItsVerdict) {
  run.host = "alicepc.example";
  const auto redact = [&](const std::string& text) {
    const Result hidden = redacted(result({TestSkipped{"march", text}, Note{text}}));
    EXPECT_EQ(hidden.trials[0].tests[0].reason, hidden.trials[0].notes.at(0));
    return hidden.trials[0].notes.at(0);
  };
  EXPECT_EQ(redact("alicepc alicepc: alicepc_1 alicepc.example"), "[redacted] [redacted]: [redacted]_1 [redacted]");
  EXPECT_EQ(redact(R"(C:\Users\Alice Smith\a.py)"), R"(C:\Users\user\a.py)");
  EXPECT_EQ(redact(R"(in C:\Users\Alice Smith)"), R"(in C:\Users\user)");
  EXPECT_EQ(redact(R"(ALICEPC C:\Users\jan de vries, and)"), R"([redacted] C:\Users\user, and)");
  EXPECT_EQ(redact("/home/alice and /tmp/a"), "/home/user and /tmp/a");

  run.host = "fail";
  const Result failed = redacted(result({DriverReported{"Xid 48", "ECC", Cause::vram, "", Verdict::fail}}));
  EXPECT_EQ(failed.verdict, Verdict::fail);
  EXPECT_EQ(failed.run.host, "");
}

TEST(PlannedChecks, CountRetentionOnlyWithAWaitOfTenSeconds) {
  const auto checks_retention = [](const std::string& text, double duration) {
    SuiteChoice suite{{"wait.toml", text}, {}};
    suite.options.duration = duration;
    return outline_trial(suite).checks.contains("retention");
  };
  EXPECT_FALSE(checks_retention("test = [{probe = 'retention', wait = '6s'}]", 3600));
  EXPECT_TRUE(checks_retention("test = [{probe = 'retention', wait = '10s'}]", 60));
  const std::string burn_in = os::read_all(os::open_to_read(SOURCE_FOLDER "/suites/burn-in.toml"), kMiB);
  EXPECT_FALSE(checks_retention(burn_in, 60));
  EXPECT_TRUE(checks_retention(burn_in, 600));
}

}  // namespace
}  // namespace vramwalk
