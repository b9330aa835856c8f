#include <set>

#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;

// Writes once.toml: the standard suite, with short waits, no load, and only its tests of the memory.
void write_short_suite(Machine& machine) {
  machine.shell("'" BUILD_FOLDER
                "/vramwalk' suites standard | sed 's/30s/1.5s/; s/duration.*//; /registers/,/host-link/d' >once.toml");
}

constexpr const char* kSmallCard = "memory=12MiB,cache=256KiB,";

using EveryTest = OnOneBackend;
using EveryTestOnEach = OnEachBackend;
ON_EACH_BACKEND(EveryTestOnEach);

TEST_P(EveryTestOnEach, PassesAHealthyCardAndMeasuresIt) {
  write_short_suite(machine);
  const Finished done = run(std::string(kSmallCard) + "noise=0.02", "once.toml");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  for (const Json& test : done.device()["tests"]) EXPECT_EQ(test["status"], "finished") << test;
  EXPECT_NEAR(done.device()["latency_map"][0]["nanoseconds"].get<double>(), 385, 30)
      << "a load from the memory takes 400 ns, and a few find their line in the cache";
  ASSERT_EQ(done.device()["rates"].size(), 4);
  for (const Json& rate : done.device()["rates"]) EXPECT_NEAR(rate["gbps"].get<double>(), 11.5, 1) << rate;
}

TEST_F(EveryTest, TogetherNameEachDefectOnce) {
  write_short_suite(machine);
  const Finished done = run(
      std::string(kSmallCard) + "stuck=1MiB+4:3:1,decay=3MiB+36:5:1s,flaky=5MiB-5200KiB:9:0.01,alias=8MiB-9MiB:6MiB",
      "once.toml");
  std::vector<std::string> signatures;
  for (const Json& finding : done.findings()) signatures.push_back(finding["signature"]);
  EXPECT_THAT(signatures, ::testing::ElementsAre("stuck", "retention", "transient", "alias", "alias"))
      << done.findings();
  EXPECT_EQ(range_of(done.findings()[1]), (Range{(3 * kMiB) + 36, (3 * kMiB) + 40}));
  EXPECT_EQ(done.problems(), "[]");
}

TEST_F(EveryTest, FindsBadMemoryOnItsOwn) {
  write_short_suite(machine);
  // Bits that no pattern matches throughout, away from the self-check's windows.
  const Json tests = machine.vramwalk("suites once.toml --json").json["suites"][0]["tests"];
  ASSERT_GE(tests.size(), 24);
  // These are, or begin with, the check that every pass needs.
  const std::set<std::string> checked_first{"random", "kernel-copy", "engine-copy", "atomics", "transfer", "sizes"};
  for (const std::string test : tests) {
    const Finished done = run(std::string(kSmallCard) + "stuck=3MiB-3076KiB:5:1", "once.toml --test " + test);
    ASSERT_EQ(done.exit_code, 1) << test;
    u64 errors = 0;
    for (const Json& finding : done.findings()) errors += finding["errors"].get<u64>();
    // That check meets each of the 1024 words once.
    if (!checked_first.contains(test)) {
      EXPECT_NE(errors, 1024) << test;
    }
    for (const Json& finding : done.findings()) {
      EXPECT_EQ(finding["test"], test);
      EXPECT_EQ(finding["bits"], Json::array({5})) << test;
      EXPECT_TRUE((Range{3 * kMiB, 3076 * kKiB}).contains(finding["begin"])) << test;
    }
  }
}

TEST_P(EveryTestOnEach, WorksAroundAFault) {
  write_short_suite(machine);
  const Finished done = run("memory=16MiB,cache=256KiB,trap=5MiB", "once.toml");
  EXPECT_EQ(done.findings().size(), 1) << done.findings();
  for (const Json& test : done.device()["tests"]) EXPECT_EQ(test["status"], "finished") << test;
}

TEST_F(EveryTest, ThatAShortDurationDropsIsNamed) {
  const Finished done = run(kSmallCard, "standard --duration 3s");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.problems(), HasSubstr("retention"));
  EXPECT_EQ(done.device()["tests"][3], Json::parse(R"({"name": "retention", "status": "not-run"})"));
}

using Sizes = OnOneBackend;
using SizesOnEach = OnEachBackend;
ON_EACH_BACKEND(SizesOnEach);

TEST_F(Sizes, CallNoBufferSlowThatFitsInTheCache) {
  const Json sizes = run("memory=64MiB,cache=4MiB,slow=0-2MiB:0.2", "sizes").device()["sizes"];
  EXPECT_EQ(sizes["first_slow_bytes"], 8 * kMiB);
}

TEST_P(SizesOnEach, GiveTheFirstThatSlowsOrFailsAndTheLargest) {
  const Json sizes =
      run("memory=256MiB,largest=150MiB,slow=20MiB-28MiB:0.2,stuck=100MiB-101MiB:5:1", "sizes").device()["sizes"];
  EXPECT_EQ(sizes["largest_bytes"], 150 * kMiB);
  EXPECT_EQ(sizes["first_slow_bytes"], 32 * kMiB);
  EXPECT_EQ(sizes["first_failing_bytes"], 128 * kMiB);
  EXPECT_EQ(sizes["steps"][1]["in_cache"], true);
  EXPECT_EQ(sizes["steps"][2]["in_cache"], false);
}

TEST_F(Sizes, TellJustBelowABoundaryFromJustAcrossIt) {
  const Finished done = run("memory=2200MiB,stuck=2GiB-2049MiB:5:1", "sizes --range 2040MiB-2056MiB");
  EXPECT_EQ(done.device()["sizes"]["first_failing_bytes"], (2 * kGiB) + (4 * kKiB));
  EXPECT_EQ(done.device()["sizes"]["steps"][0]["outcome"], "right");
}

}  // namespace
}  // namespace vramwalk::test
