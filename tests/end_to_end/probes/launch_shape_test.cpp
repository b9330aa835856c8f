// The choice of a launch shape, and keeping the device fed.
#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;

// With four loads in flight, this card reaches half of its rate.
constexpr const char* kNeedsMoreLoads = "memory=32MiB,cache=256KiB,latency=5200";

class LaunchShapes : public OnMachine {
 protected:
  Finished run(const std::string& card, const std::string& arguments = "") {
    machine.install("cuda", card);
    return machine.vramwalk("run --json --seed 1 " + arguments);
  }

  static double rate_of(const Finished& done, const char* name) {
    for (const Json& rate : done.device()["rates"]) {
      if (rate["name"] == name) return rate["gbps"];
    }
    return 0;
  }
};

TEST_F(LaunchShapes, TheDefaultStaysUnlessAnotherIsClearlyBetter) {
  for (const std::string seed : {"1", "2", "3"})
    EXPECT_EQ(run("memory=32MiB,cache=256KiB,noise=0.01,spikes=0.05,ramp=5ms,seed=" + seed, "map --shape auto")
                  .device()["launch_shape"],
              "default");
}

TEST_F(LaunchShapes, QuickLooksForOneWhereItFallsShortOfTheCopy) {
  EXPECT_EQ(run(kNeedsMoreLoads, "--out run").device()["launch_shape"], "loads-8");
  EXPECT_THAT(machine.files().read("run/journal.jsonl"), HasSubstr(R"("launch_shape":"loads-8")"));
  EXPECT_THAT(machine.vramwalk("report run -v").output, says("Launch shape loads-8"));
}

TEST_F(LaunchShapes, ChecksumsMayHaveOneOfTheirOwn) {
  const Finished done = run(kNeedsMoreLoads, "rates --shape default+loads-8");
  EXPECT_EQ(done.device()["launch_shape"], "default+loads-8");
  EXPECT_LT(rate_of(done, "check"), 0.6 * rate_of(done, "checksum"));
  EXPECT_LT(rate_of(done, "fill"), 0.6 * rate_of(done, "checksum"));

  // Here a grid of many blocks is needed, and each block's additions to a checksum cost time.
  const Finished tuned = run("memory=32MiB,cache=256KiB,latency=1600,occupancy=1,atomic=600", "rates");
  EXPECT_THAT(tuned.device()["launch_shape"], ::testing::MatchesRegex("tiled.*\\+loads-8"));
}

TEST_F(LaunchShapes, QuickAlwaysLooksForOneOnTheFastestCards) {
  // The plain read is within a tenth of the copy.
  const std::string card = "memory=32MiB,cache=256KiB,latency=2850";
  EXPECT_EQ(run(card, "--test march").device()["launch_shape"], "default");
  EXPECT_THAT(run(card + ",peak=8000", "--test march").device()["launch_shape"], HasSubstr("loads-8"));
}

TEST_F(LaunchShapes, WatchAlwaysLooksForOne) {
  EXPECT_THAT(run("memory=32MiB,cache=256KiB,latency=2850", "watch --set time=1ms").device()["launch_shape"],
              HasSubstr("loads-8"));
}

TEST_F(LaunchShapes, ADriverThatUnderstatesWhatFitsDoesNotShrinkTheGrid) {
  const Finished done = run("memory=32MiB,cache=256KiB,latency=2600,occupancy=1", "rates");
  EXPECT_THAT(done.device()["launch_shape"], HasSubstr("tiled"));
  EXPECT_GT(rate_of(done, "check"), 0.9 * rate_of(done, "driver-copy"));
}

TEST_F(LaunchShapes, TheBaselineIsTheBestOfAnyShapeAndCompareShowsAChange) {
  const Finished tuned = run(kNeedsMoreLoads, "rates --out tuned");
  const Finished pinned = run(kNeedsMoreLoads, "rates --shape default --out pinned");
  EXPECT_GT(rate_of(tuned, "check"), 0.9 * rate_of(tuned, "driver-copy"));
  EXPECT_LT(rate_of(pinned, "check"), 0.6 * rate_of(pinned, "read"));
  EXPECT_THAT(machine.vramwalk("compare tuned pinned").output,
              HasSubstr("Changed launch shape: from loads-8 to default"));
  EXPECT_THAT(machine.vramwalk("report tuned").output, HasSubstr("% of its peak"));
}

TEST_F(LaunchShapes, TheRerunLineAndALaterWorkerKeepTheShape) {
  const Finished done = run(std::string(kNeedsMoreLoads) + ",trap=20MiB");
  EXPECT_GT(done.device()["restarts"], 0);
  EXPECT_EQ(done.device()["launch_shape"], "loads-8");
  EXPECT_THAT(done.findings().at(0)["rerun"], HasSubstr("--shape loads-8"));
}

TEST_F(LaunchShapes, WrongDataWhileTheyAreTimedIsAFinding) {
  const Finished done = run("memory=32MiB,cache=256KiB,stuck=1MiB-1025KiB:3:1", "rates");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(done.findings().at(0)["rerun"], HasSubstr("--test rates"));
}

TEST_F(LaunchShapes, AFaultWhileTheyAreTimedLeavesTheDefault) {
  const Finished done = run("memory=16MiB,cache=256KiB,trap=1MiB", "map --shape auto");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.device()["launch_shape"], "default");
}

TEST_F(LaunchShapes, AnUnknownOneIsBadInput) {
  const Finished done = run("", "--shape tilde");
  EXPECT_EQ(done.exit_code, 2);
  EXPECT_THAT(done.errors, HasSubstr("--shape: unknown shape 'tilde'"));
}

using Waits = OnEachBackend;
ON_EACH_BACKEND(Waits);

TEST_P(Waits, BlockAndLeaveWorkQueued) {
  machine.set("SIMULATED_STATISTICS", machine.files().path("statistics"));
  // More launches in a pass than a batch can hold.
  ASSERT_EQ(run("memory=160MiB", "--test march").exit_code, 0);
  const std::string statistics = machine.files().read("statistics");
  EXPECT_EQ(os::number_after(statistics, "spinning_waits"), 0);
  EXPECT_GE(os::number_after(statistics, "waits_with_work_queued"), 6);
}

}  // namespace
}  // namespace vramwalk::test
