#include <fmt/core.h>

#include "end_to_end/machine.h"
#include "model/grid.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::StartsWith;

constexpr const char* kWalkedCard = "memory=32MiB,cache=256KiB,";

// "16 width-1", with the size in MiB, for each cell that has this status.
std::vector<std::string> cells_that_are(const std::string& status, const Json& device) {
  std::vector<std::string> cells;
  for (const Json& cell : device["grid"]) {
    if (cell["status"] == status)
      cells.push_back(fmt::format("{} {}", cell["bytes"].get<u64>() / kMiB, cell["pattern"].get<std::string>()));
  }
  return cells;
}

using Walks = OnOneBackend;
using WalksOnEach = OnEachBackend;
ON_EACH_BACKEND(WalksOnEach);

TEST_P(WalksOnEach, GiveEveryCellOfAHealthyCardARateThroughNoise) {
  const Finished done = run(std::string(kWalkedCard) + "noise=0.05,spikes=0.05", "walk");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_THAT(cells_that_are("right", done.device()), SizeIs(6 * kAccessPatterns.size()));
  for (const Json& cell : done.device()["grid"]) EXPECT_GT(cell["gbps"], 0) << cell;
}

TEST_P(WalksOnEach, PlaceAFaultInBothSizeAndWidth) {
  const Finished done = run(std::string(kWalkedCard) + "narrow=6MiB", "walk --out run");
  EXPECT_EQ(done.exit_code, 1);
  ASSERT_EQ(done.findings().size(), 1) << done.findings();
  EXPECT_THAT(done.findings()[0]["message"], StartsWith("1- and 2-byte reads fault from 6 MiB on"));
  EXPECT_EQ(range_of(done.findings()[0]), (Range{6 * kMiB, 30 * kMiB}));
  EXPECT_THAT(cells_that_are("fault", done.device()), ElementsAre("8 width-1", "8 width-2", "16 width-1"));
  EXPECT_THAT(cells_that_are("skipped", done.device()), ElementsAre("16 width-2", "30 width-1", "30 width-2"));
  EXPECT_THAT(cells_that_are("right", done.device()), SizeIs((6 * kAccessPatterns.size()) - 6));
  EXPECT_EQ(done.device()["restarts"], 4);
  EXPECT_EQ(done.device()["sizes"]["first_failing_bytes"], 8 * kMiB);
  EXPECT_THAT(machine.vramwalk("report run").output,
              AllOf(StartsWith("FAIL: Simulated card crashed under test: 1- and 2-byte reads fault from 6 MiB on."),
                    ::testing::ContainsRegex("\n  8 MiB +[0-9]+ +[0-9]+ +FAULT +FAULT +[0-9]+")));
  EXPECT_THAT(machine.vramwalk("report run --format html").output, HasSubstr(R"(title="1B: FAULT">FAULT</td>)"));
  const std::string rerun = done.findings()[0]["rerun"];
  EXPECT_EQ(machine.vramwalk(rerun.substr(rerun.find(' '))).exit_code, 1);
}

TEST_F(Walks, PlaceWrongDataInBothSizeAndWidth) {
  const Finished done = run(std::string(kWalkedCard) + "misread=6MiB", "walk");
  EXPECT_EQ(done.exit_code, 1) << done.output;
  EXPECT_THAT(cells_that_are("wrong", done.device()),
              ElementsAre("8 width-1", "8 width-2", "16 width-1", "16 width-2", "30 width-1", "30 width-2"));
  EXPECT_THAT(done.device()["clues"].dump(),
              HasSubstr("only 1- and 2-byte accesses went wrong, in buffers from 8 MiB"));
}

TEST_F(Walks, AreBehindTheOlderSuitesToo) {
  for (const char* suite : {"sizes", "large-batch", "boundary --set at=20MiB"}) {
    const Finished done = run(std::string(kWalkedCard) + "narrow=20MiB", suite);
    ASSERT_EQ(done.findings().size(), 1) << suite << done.findings();
    EXPECT_THAT(done.findings()[0]["message"], StartsWith("1- and 2-byte reads fault from 20 MiB on")) << suite;
  }
}

TEST_P(WalksOnEach, MarkTheCellsThatHoldMemoryWhichFaultsInAnyBuffer) {
  const Finished done = run("memory=64MiB,cache=4MiB,trap=20MiB", "walk");
  ASSERT_EQ(done.findings().size(), 1) << done.findings();
  EXPECT_EQ(range_of(done.findings()[0]), (Range{20 * kMiB, 22 * kMiB}));
  EXPECT_THAT(cells_that_are("fault", done.device()),
              ElementsAre("32 sequential", "32 descending", "62 sequential", "62 descending"));
  EXPECT_THAT(cells_that_are("skipped", done.device()), IsEmpty());
}

TEST_F(Walks, ClaimNoOffsetBelowWhichNothingWasTested) {
  const Finished done = run(std::string(kWalkedCard) + "narrow=20MiB", "walk --range 22MiB-26MiB --out run");
  ASSERT_EQ(done.findings().size(), 1) << done.findings();
  EXPECT_THAT(done.findings()[0]["message"], StartsWith("1- and 2-byte reads fault at every size that was tried"));
  EXPECT_EQ(range_of(done.findings()[0]), (Range{22 * kMiB, 26 * kMiB}));
  EXPECT_THAT(machine.vramwalk("report run").output, says("Only the offsets from 22 MiB to 26 MiB were tested."));
}

TEST_F(Walks, CallNoCellSlowForLateTimeStamps) {
  for (const int microseconds : {2, 20}) {
    const Finished done = run(fmt::format("memory=64MiB,cache=256KiB,gbps=10,late={}", microseconds), "walk");
    EXPECT_THAT(cells_that_are("slow", done.device()), IsEmpty()) << microseconds;
  }
}

TEST_F(Walks, CallAFaultIntermittentThatDoesNotComeBack) {
  const Finished done = run(std::string(kWalkedCard) + "narrow=6MiB,once=trapped", "walk");
  ASSERT_EQ(done.findings().size(), 1) << done.findings();
  EXPECT_EQ(done.findings()[0]["intermittent"], true);
  EXPECT_THAT(done.findings()[0]["message"], HasSubstr("width-1 in a buffer of 8 MiB"));
  EXPECT_THAT(cells_that_are("fault", done.device()), ElementsAre("8 width-1"));
  EXPECT_THAT(cells_that_are("skipped", done.device()), IsEmpty());
}

TEST_F(Walks, DoNotProvokeAFaultAgainInLaterRounds) {
  const Finished done = run("memory=10MiB,cache=128KiB,narrow=3MiB", "walk --duration 3s");
  EXPECT_GT(done.device()["rounds"], 1);
  EXPECT_EQ(done.device()["restarts"], 4);
}

TEST_F(Walks, SeeAStuckBitInEveryPatternThatReachesIt) {
  const Finished done = run(std::string(kWalkedCard) + "stuck=16MiB+36:5:1,stuck=36:5:0", "walk");
  EXPECT_THAT(cells_that_are("wrong", done.device()), SizeIs(6 * kAccessPatterns.size()));
  EXPECT_THAT(done.device()["clues"].dump(), Not(HasSubstr("In the walk")));
}

TEST_F(Walks, MarkTheCellsOfASlowEnd) {
  const Finished done = run("memory=128MiB,cache=256KiB,slow=96MiB-128MiB:0.14,noise=0.03", "walk");
  EXPECT_EQ(done.exit_code, 4);
  EXPECT_THAT(cells_that_are("slow", done.device()), AllOf(SizeIs(kAccessPatterns.size()), Each(StartsWith("126 "))));
}

TEST_F(Walks, CallNoCellSlowOnACardThatSlowsDownAsAWhole) {
  for (const int megabytes : {500, 700, 900}) {
    const Finished done = run(fmt::format("{}throttle={}MiB:0.4", kWalkedCard, megabytes), "walk");
    EXPECT_THAT(cells_that_are("slow", done.device()), IsEmpty()) << megabytes;
  }
}

TEST_F(Walks, ShowTheSlowSegmentOfAGtx970AsByDesign) {
  const Finished done =
      run("name=GeForce GTX 970,memory=4GiB,cache=1792KiB,gbps=196,slow=3584MiB-4GiB:0.143", "walk --out run");
  EXPECT_EQ(done.exit_code, 0);
  const std::vector<std::string> slow = cells_that_are("slow", done.device());
  EXPECT_THAT(slow, AllOf(SizeIs(2 * kAccessPatterns.size()),
                          Each(::testing::AnyOf(StartsWith("3648 "), StartsWith("4090 ")))));
  EXPECT_THAT(machine.vramwalk("report run").output,
              AllOf(::testing::ContainsRegex(R"(3\.5 GiB \+ 64 MiB +[0-9]+~)"), HasSubstr("~ slow by design")));
}

TEST_F(Walks, StandSideBySideForEachOverride) {
  machine.install("hip6", "memory=10MiB,cache=128KiB,target=gfx1010,narrow=3MiB");
  const Finished done = machine.vramwalk("run walk --env HSA_OVERRIDE_GFX_VERSION=unset,10.1.1 --out run");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(done.output, AllOf(says("unset 10.1.1 1 MiB =========== ==========="),
                                 says("4 MiB ==!!======= ==!!======="), says("largest ==!.======= ==!.=======")));
  EXPECT_THAT(machine.files().read("run/report.html"), HasSubstr(R"(<th colspan="11">10.1.1</th>)"));
}

}  // namespace
}  // namespace vramwalk::test
