// A probe gets what it declares, and nothing else.
#include <gmock/gmock.h>

#include "device/backends.h"
#include "report/formats.h"
#include "unit/recorded_run.h"
#include "worker/session.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;

// A trial of one test that takes no memory.
Result run_alone(const ProbeBody& body, Needs needs = {}, size_t peer_count = 0) {
  TrialPlanned trial{{describe_host()}, "host", "own", {"sums"}};
  trial.tests_memory = false;
  RecordedRun run;
  run.plan(trial);
  run.add("host", TrialStarted{});
  run.add("host", KernelsLoaded{});
  const auto device = open_host(trial.job.device);
  std::vector<std::unique_ptr<Device>> peers;
  while (peers.size() < peer_count) peers.push_back(open_host(trial.job.device));
  ProgressEmitter emitter([&](const Event& event) { run.add("host", event); }, [] { return std::nullopt; });
  Random random(0);
  run_tests({*device, emitter, random, peers}, {{"sums", {1, body}, false, needs}}, trial.job, {});
  return run.finish();
}

TEST(ProbeNeeds, OnlyAMemoryProbeTakesTheArena) {
  const Result result =
      run_alone([](ProbeContext& context) { context.emitter().emit(Measured{{{"sums", 12, {}, "GFLOP/s"}}}); });
  EXPECT_FALSE(result.trials.at(0).memory.arena);
  EXPECT_EQ(result.summary, "host memory passed every test that ran.");
  EXPECT_THAT(report_text(result), HasSubstr("12 GFLOP/s"));
  EXPECT_THAT(result.gaps.list, ::testing::Contains(::testing::Field(&Gap::kind, "memory")));
}

TEST(ProbeNeeds, AFindingNeedsNoRange) {
  const Result result = run_alone([](ProbeContext& context) {
    context.emitter().report({.kind = FindingKind::miscalculation, .message = "a sum came out wrong"});
  });
  EXPECT_EQ(result.verdict, Verdict::fail);
  EXPECT_THAT(result.trials.at(0).findings.at(0).rerun, HasSubstr("--test sums"));
}

TEST(ProbeNeeds, ATestIsSkippedWithTheReasonWhereTheDeviceLacksThem) {
  size_t runs = 0;
  const ProbeBody count = [&](ProbeContext& context) { runs += context.peers().size(); };
  EXPECT_THAT(run_alone(count, {.kernels = "matrix"}).summary,
              HasSubstr("sums was skipped: this back end has no matrix kernels"));
  EXPECT_THAT(run_alone(count, {.peers = true}).summary, HasSubstr("sums was skipped: it needs a second card"));
  EXPECT_EQ(run_alone(count, {.peers = true}, 2).verdict, Verdict::pass);
  EXPECT_EQ(runs, 2);
}

}  // namespace

}  // namespace vramwalk::test
