#include <fmt/core.h>

#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

void expect_one_slow_range(const Finished& done, Range range, bool expected = false) {
  EXPECT_EQ(done.exit_code, expected ? 0 : 4);
  ASSERT_EQ(done.findings().size(), 1) << done.findings();
  const Json& finding = done.findings()[0];
  EXPECT_EQ(finding["kind"], "slow");
  EXPECT_EQ(finding["expected"], expected);
  const double tolerance = std::max(16.0 * kMiB, done.device()["memory_bytes"].get<double>() / 100);
  EXPECT_NEAR(finding["begin"].get<double>(), static_cast<double>(range.begin), tolerance);
  EXPECT_NEAR(finding["end"].get<double>(), static_cast<double>(range.end), tolerance);
}

using SlowRange = OnOneBackend;
using SlowRangeOnEach = OnEachBackend;
ON_EACH_BACKEND(SlowRangeOnEach);

TEST_P(SlowRangeOnEach, IsFoundThroughNoise) {
  const Finished done = run("memory=256MiB,slow=192MiB-256MiB:0.14,noise=0.03");
  expect_one_slow_range(done, {192 * kMiB, 256 * kMiB});
  EXPECT_NEAR(done.findings()[0]["gbps"].get<double>(), 27.6, 1);
  EXPECT_NEAR(done.findings()[0]["typical_gbps"].get<double>(), 182, 6);
  EXPECT_THAT(done.findings()[0]["message"], ::testing::HasSubstr("may have spilled"));
}

TEST_F(SlowRange, IsExpectedOnAGtx970Only) {
  const std::string card = "memory=4GiB,cache=1792KiB,gbps=196,busy=300MiB,slow=3584MiB-4GiB:0.143";
  const Range last{3284 * kMiB, 3796 * kMiB};
  expect_one_slow_range(run("name=GeForce GTX 970," + card, "map"), last, true);
  expect_one_slow_range(run("name=GeForce GTX 980," + card, "map --range 3200MiB-3790MiB"), last);
}

TEST_F(SlowRange, IsFoundAtTwentyPercent) {
  expect_one_slow_range(run("memory=256MiB,slow=96MiB-128MiB:0.8,noise=0.02", "map"), {96 * kMiB, 128 * kMiB});
}

TEST_F(SlowRange, IsFoundWhereMostOfTheCardIsSlow) {
  expect_one_slow_range(run("memory=256MiB,slow=0-208MiB:0.3", "map"), {0, 208 * kMiB});
}

TEST_F(SlowRange, IsFoundWhereTheWholeRangeIsSlow) {
  expect_one_slow_range(run("memory=256MiB,slow=192MiB-256MiB:0.3", "map --range 200MiB-203MiB"),
                        {200 * kMiB, 203 * kMiB});
}

TEST_F(SlowRange, IsToldFromASlowMoment) {
  for (const int megabytes : {150, 250, 330, 410, 490}) {
    const std::string card =
        fmt::format("memory=128MiB,noise=0.05,spikes=0.05,seed={0},throttle={0}MiB:0.5", megabytes);
    SCOPED_TRACE(card);
    EXPECT_EQ(run(card, "map").exit_code, 0);
    expect_one_slow_range(run(card + ",slow=32MiB-64MiB:0.5", "map"), {32 * kMiB, 64 * kMiB});
  }
}

// A bin takes 0.12 ms, as on an RX 7800 XT, whose events HIP for Windows stamps with the host's clock.
TEST_F(SlowRange, IsNotMadeOfLateTimeStamps) {
  for (const int microseconds : {5, 10, 20, 60, 500}) {
    for (const int seed : {1, 2, 3}) {
      const std::string card = fmt::format("memory=96MiB,cache=256KiB,gbps=70,late={},seed={}", microseconds, seed);
      const Finished done = run(card, "map");
      EXPECT_EQ(done.exit_code, 0) << card << done.findings() << done.problems();
      if (microseconds == 500) {
        EXPECT_THAT(done.device()["notes"].dump(), ::testing::HasSubstr("times scatter too much")) << card;
      }
    }
  }
}

TEST_P(SlowRangeOnEach, IsFoundThroughLateTimeStamps) {
  expect_one_slow_range(run("memory=128MiB,cache=256KiB,gbps=70,late=20,slow=32MiB-64MiB:0.5", "map"),
                        {32 * kMiB, 64 * kMiB});
}

TEST_P(SlowRangeOnEach, IsOnlyInformationOnSharedMemory) {
  const Finished done = run("memory=256MiB,integrated,slow=64MiB-128MiB:0.14", "map");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_LT(done.device()["speed_map"][10]["gbps"], 30);
}

}  // namespace
}  // namespace vramwalk::test
