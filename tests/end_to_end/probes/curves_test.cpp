#include <fmt/core.h>

#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<u64> sizes_of(const Json& points) {
  return transformed(points, [](const Json& point) { return point["bytes"].get<u64>(); });
}

using CurveRuns = OnOneBackend;
using CurveRunsOnEach = OnEachBackend;
ON_EACH_BACKEND(CurveRunsOnEach);

TEST_P(CurveRunsOnEach, FindTheLevelsOfCacheThroughNoise) {
  const Finished done = run("memory=32MiB,cache=1MiB,l1=32KiB,noise=0.05,spikes=0.02", "curves");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  const std::vector<u64> sizes = sizes_of(done.device()["curve"]);
  EXPECT_EQ(sizes.front(), 4 * kKiB);
  EXPECT_EQ(sizes.back(), 24 * kMiB);
  EXPECT_EQ(std::ranges::adjacent_find(sizes, [](u64 one, u64 next) { return next > 2 * one; }), sizes.end());
  const Json& levels = done.device()["levels"];
  ASSERT_THAT(sizes_of(levels), ElementsAre(32 * kKiB, kMiB));
  EXPECT_NEAR(levels[0]["latency_ns"].get<double>(), 30, 2);
  EXPECT_NEAR(levels[1]["latency_ns"].get<double>(), 150, 10);
  EXPECT_GT(levels[0]["gbps"], levels[1]["gbps"]);
}

TEST_F(CurveRuns, TellTheReachOfTheTlbFromACache) {
  const Finished done = run("memory=96MiB,cache=4MiB,l1=0,tlb=16MiB", "curves --out run");
  EXPECT_THAT(sizes_of(done.device()["levels"]), ElementsAre(4 * kMiB));
  EXPECT_EQ(done.device()["tlb_reach_bytes"], 16 * kMiB);
  EXPECT_THAT(machine.vramwalk("report run").output, AllOf(says("L2, 4 MiB"), says("reaches about 16 MiB")));
  EXPECT_THAT(machine.files().read("run/report.html"),
              AllOf(HasSubstr("Bandwidth against size"), HasSubstr("Latency against size"),
                    HasSubstr("Latency against stride")));
  EXPECT_EQ(run("memory=96MiB,cache=4MiB", "curves").device()["tlb_reach_bytes"], nullptr);
}

TEST_F(CurveRuns, AreNotHalvedByALateTimeStamp) {
  const Finished done = run("memory=16MiB,cache=256KiB,late=5", "curves");
  EXPECT_NEAR(done.device()["curve"].back()["latency_ns"].get<double>(), 395, 10);
  EXPECT_THAT(sizes_of(done.device()["levels"]), ElementsAre(16 * kKiB, 256 * kKiB));
}

TEST_F(CurveRuns, DoNotPassACardThatIsFarBelowItsPeak) {
  EXPECT_EQ(run("memory=32MiB,cache=256KiB,gbps=20,peak=200", "curves").findings().at(0)["kind"], "low-rate");
}

TEST_F(CurveRuns, CheckTheirLoads) {
  // So rare that the few passes over the whole card are unlikely to meet it, and the rereads of its start are sure to.
  // On about one card in 30, the proof of the kernels meets it first, and must not blame them.
  constexpr size_t kCards = 8;
  std::string cards;
  for (size_t card = 0; card < kCards; ++card)
    cards += fmt::format("{}memory=8MiB,cache=64KiB,flaky=0-4KiB:7:0.00002,seed={}", card == 0 ? "" : ";", card + 1);
  const Finished done = run(cards, "curves");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.findings()[0]["test"], "curves");
  for (size_t card = 0; card < kCards; ++card)
    EXPECT_THAT(kinds_in(done.device(card)), ::testing::Contains("corruption")) << done.device(card)["problems"];
}

TEST_F(CurveRuns, AreLaidOverEachOtherByCompare) {
  run("memory=16MiB,cache=512KiB", "curves --out base");
  run("memory=16MiB,cache=512KiB,seed=2", "curves --out same");
  run("memory=16MiB,cache=512KiB,gbps=150", "curves --out slow");
  EXPECT_EQ(machine.vramwalk("compare base same").exit_code, 0);
  const Finished slow = machine.vramwalk("compare base slow");
  EXPECT_EQ(slow.exit_code, 1);
  EXPECT_THAT(slow.output,
              AllOf(says("bandwidth (buffer 12 MiB)"), says("Caches end at 32 KiB and 512 KiB in the base")));
  EXPECT_THAT(machine.vramwalk("compare base slow --format html").output,
              AllOf(HasSubstr("Latency against size"), HasSubstr("</svg>base</span>"), HasSubstr("</svg>new</span>")));
}

TEST_F(CurveRuns, AreComparedThoughTheDriverClaimsAnotherCache) {
  Json result = run("memory=16MiB,cache=512KiB", "curves --out base").json;
  result["devices"][0].at("cache_bytes") = kMiB;
  machine.files().write("new.json", result.dump());
  const Finished compared = machine.vramwalk("compare base new.json");
  EXPECT_EQ(compared.exit_code, 0) << compared.output;
}

TEST_F(CurveRuns, HaveTheSamePointsInTheBenchmarks) {
  const Finished done = run("memory=16MiB,cache=512KiB", "curves --size 8MiB");
  ASSERT_EQ(
      machine.shell("'" BUILD_FOLDER "/vramwalk-bench' --size 8MiB --benchmark_filter=^curve- --benchmark_out=b.json")
          .exit_code,
      0);
  const Json measured = Json::parse(machine.files().read("b.json"))["benchmarks"];
  EXPECT_EQ(measured.size(), (2 * done.device()["curve"].size()) + done.device()["stride_curve"].size());
  const Finished report = machine.vramwalk("report b.json");
  EXPECT_EQ(report.exit_code, 0);
  EXPECT_THAT(report.output, AllOf(says("1 32 KiB"), says("2 512 KiB"), says("L2, 512 KiB")));
  EXPECT_THAT(machine.vramwalk("report b.json --format html").output, HasSubstr("Latency against size"));
  EXPECT_EQ(machine.vramwalk("report b.json --format csv").exit_code, 2);
}

// What a shared machine's caches hold varies, so the levels themselves are tested on recorded curves.
TEST_F(CurveRuns, RunOnTheHost) {
  const Finished done = machine.vramwalk("run curves --device host --size 64KiB --json");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device()["curve"].size(), 8);
  for (const Json& point : done.device()["curve"]) EXPECT_GT(point["latency_ns"], 0);
}

}  // namespace
}  // namespace vramwalk::test
