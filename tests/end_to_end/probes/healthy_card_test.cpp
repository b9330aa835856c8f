#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

using HealthyCard = OnOneBackend;
using HealthyCardOnEach = OnEachBackend;
ON_EACH_BACKEND(HealthyCardOnEach);

TEST_P(HealthyCardOnEach, PassesHavingReadWhatItClaimsFromDram) {
  machine.set("SIMULATED_STATISTICS", machine.files().path("statistics"));
  const Finished done = run("memory=128MiB");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_EQ(done.json["verdict"], "pass");
  EXPECT_THAT(done.findings(), IsEmpty());
  const u64 tested = done.device()["tested_bytes"];
  const auto statistic = [&](const char* name) {
    return os::number_after(machine.files().read("statistics"), name).value_or(0);
  };
  EXPECT_GE(tested, 120 * kMiB);
  EXPECT_NEAR(ratio(statistic("bytes_ever_fetched"), tested), 1, 0.01);
  EXPECT_GE(statistic("dram_bytes"), 12 * tested);
  EXPECT_LE(statistic("dram_bytes"), 128 * kMiB * 20);
  EXPECT_NEAR(done.device()["typical_gbps"].get<double>(), 182, 2);  // 8 MiB at 200 GB/s, and 4 us to launch
}

TEST_P(HealthyCardOnEach, PassesThroughAwkwardHardware) {
  const Finished done = run("memory=256MiB,shuffle,phantom=16MiB,ramp=20ms,noise=0.05,spikes=0.02");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device()["tested_bytes"], 254 * kMiB);
}

TEST_P(HealthyCardOnEach, LeavesHeadroomForADisplay) {
  const Finished done = run("memory=520MiB,display", "map");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_EQ(done.device()["display"], true);
  EXPECT_EQ(done.device()["tested_bytes"], 264 * kMiB);
}

TEST_F(HealthyCard, TestsOnlyWhatIsAskedFor) {
  EXPECT_EQ(run("memory=64MiB", "--size 25%").device()["tested_bytes"], 16 * kMiB);
  EXPECT_EQ(run("memory=64MiB", "--size 64MiB map").device()["tested_bytes"], 64 * kMiB);
  EXPECT_EQ(run("memory=64MiB", "--size 1B").device()["tested_bytes"], 4 * kKiB);
  const Finished ranged = run("memory=64MiB,stuck=9MiB:3:1", "--range 10MiB-21.5MiB");
  EXPECT_EQ(ranged.exit_code, 0);
  EXPECT_EQ(range_of(ranged.device()["tested_ranges"][0]), (Range{10 * kMiB, 43 * kMiB / 2}));
}

TEST_F(HealthyCard, RepeatsForTheDuration) {
  const Finished done = run("memory=16MiB,cache=256KiB", "--duration 2s");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_GE(done.json["seconds"], 2);
  EXPECT_GT(done.device()["rounds"], 1);
}

TEST_P(HealthyCardOnEach, GivesRatesBesideTheDrivers) {
  const Finished done = run("memory=64MiB", "rates");
  EXPECT_EQ(done.exit_code, 0);
  ASSERT_EQ(done.device()["rates"].size(), 7);
  for (const Json& rate : done.device()["rates"]) EXPECT_NEAR(rate["gbps"].get<double>(), 190, 25) << rate;
}

using Drivers = OnMachine;

TEST_F(Drivers, AnOldCudaDriverRunsThePtxOnMaxwell) {
  machine.install("cuda", "target=sm_52,driver=10000");
  const Finished done = machine.vramwalk("run --json");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_EQ(done.device()["image"], "ptx");
}

TEST_F(Drivers, MachineCodeComesFirstAndFallsBackToPtx) {
  if (machine.vramwalk("--version").output.find("sm_90") == std::string::npos) GTEST_SKIP() << "built without nvcc";
  const auto image = [&](const char* card, const std::string& choice) {
    machine.install("cuda", card);
    return machine.vramwalk("run --json --size 1MiB --image " + choice).device()["image"];
  };
  EXPECT_EQ(image("target=sm_90", "auto"), "sm_90");
  EXPECT_EQ(image("target=sm_90", "ptx"), "ptx");
  EXPECT_EQ(image("target=sm_90,driver=12000", "auto"), "ptx");
  EXPECT_EQ(image("target=sm_90,driver=12000", "machine-code"), nullptr);
  EXPECT_EQ(image("target=sm_990", "auto"), "ptx");
}

TEST_F(Drivers, EachAmdTargetGetsItsOwnCodeOnEachHip) {
  for (const auto& [library, driver, name] :
       {std::tuple{"hip5", "", "HIP 5.2"}, {"hip6", "", "HIP 6.3"}, {"hip6", "driver=70051831,", "HIP 7.0"}}) {
    std::vector<std::string> targets{"gfx803", "gfx906", "gfx90a", "gfx1010"};
    if (std::string(library) != "hip5") targets.insert(targets.end(), {"gfx942", "gfx1100", "gfx1201"});
    std::string cards;
    for (const std::string& target : targets) cards += "memory=1GiB,target=" + target + ";";
    machine.install(library, driver + cards);
    const Finished done = machine.vramwalk("run --json --size 1MiB");
    EXPECT_EQ(done.exit_code, 0) << done.output;
    EXPECT_EQ(done.device()["driver"], name);
    for (size_t index = 0; index < targets.size(); ++index) EXPECT_EQ(done.device(index)["image"], targets[index]);
  }
}

TEST_F(Drivers, TheNewestAmdTargetsAreBuiltIn) {
  if (machine.shell("command -v clang++-22").exit_code != 0) GTEST_SKIP() << "there is no clang-22";
  machine.install("hip6", "driver=70051831,target=gfx950;target=gfx1153");
  const Finished done = machine.vramwalk("run --json --size 1MiB");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device(0)["image"], "gfx950");
  EXPECT_EQ(done.device(1)["image"], "gfx1153");
}

TEST_F(Drivers, AnUnknownAmdTargetIsIncomplete) {
  machine.install("hip6", "target=gfx1390,driver=80000000");
  const Finished done = machine.vramwalk("run --json");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.problems(), HasSubstr("no kernels for gfx1390"));
}

TEST_F(Drivers, HostMemoryPassesWhenNamed) {
  machine.unset("VRAMWALK_SYSROOT");
  const Finished done = machine.vramwalk("run --json --device host --size 300MiB");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_EQ(done.device()["id"], "host");
  EXPECT_EQ(done.device()["tested_bytes"], 300 * kMiB);
}

}  // namespace
}  // namespace vramwalk::test
