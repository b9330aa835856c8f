// What a double click runs, on the machines that people have at home. It is shortened, and the cards are small.
#include "end_to_end/os/wine.h"

namespace vramwalk::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class WineGamingPc : public Wine {
 protected:
  // Each test runs once. Most of a small card is the 256 MiB that stay free.
  Finished run_standard(const std::string& wait = "100ms") {
    machine.shell("'" BUILD_FOLDER "/vramwalk' suites standard | grep -v ^duration >once.toml");
    return machine.vramwalk("run once.toml --json --min-coverage 0.1% --set length=10ms --set time=50ms --set wait=" +
                            wait);
  }

  void install_vulkan(const std::string& cards) {
    machine.install("lavapipe", "");
    machine.set("SIMULATED_VULKAN", cards);
    load_drivers("vulkan-1=n");
  }

  void install_geforce_and_ryzen(const std::string& defect) {
    machine.install("cuda", "name=GeForce RTX 4070,consumer,display,cache=256KiB,memory=512MiB,budget=272MiB");
    install_vulkan(
        "name=Radeon Graphics,vendor=amd,memory=8GiB,window=256MiB,budget=8GiB;"
        "name=GeForce RTX 4070,discrete,memory=512MiB,budget=272MiB," +
        defect);
  }

  static void expect_pass(const Finished& done) {
    EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
    EXPECT_THAT(done.findings(), IsEmpty());
    EXPECT_EQ(done.device()["spilled_bytes"], 0);
  }
};

TEST_F(WineGamingPc, AGeForceWithADisplayPassesBesideAProcessorsGpu) {
  install_geforce_and_ryzen("");
  const Finished done = run_standard();
  expect_pass(done);
  EXPECT_EQ(done.json["devices"].size(), 1);
  EXPECT_EQ(done.device()["memory_through"]["id"], "vulkan:1");
  EXPECT_THAT(done.json["not_covered"].dump(), ::testing::Not(HasSubstr("clock")));
  EXPECT_THAT(done.json["notes"].dump(), HasSubstr("tested only with --device vulkan:0"));

  // Its own heap is too small to flush a cache through.
  const Finished named = machine.vramwalk("run --json --device vulkan:0 --size 8MiB --test march");
  EXPECT_EQ(named.exit_code, 0) << named.json["summary"];
}

TEST_F(WineGamingPc, AGeForceThatIsWrongOnlyAtItsFullClockFails) {
  install_geforce_and_ryzen("full-clock,stuck=5MiB:3:1");
  const Finished done = run_standard();
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(kinds_in(done.device()), ElementsAre("corruption"));
}

TEST_F(WineGamingPc, ARadeonPassesWithABrowserOpen) {
  machine.install("hip6", "target=gfx1010,cache=256KiB,memory=4GiB,budget=3900MiB,desktop=3828MiB,caches,late=20");
  const Finished done = run_standard();
  expect_pass(done);
  EXPECT_EQ(done.device()["tested_bytes"], 12 * kMiB);
  // Late stamps would scatter these.
  const auto rates = transformed(done.device()["speed_map"], [](const Json& bin) { return bin["gbps"].get<double>(); });
  EXPECT_NEAR(std::ranges::min(rates) / std::ranges::max(rates), 1, 0.01);
}

TEST_F(WineGamingPc, ARadeonGetsBackTheBuffersThatWereFreed) {
  machine.install("hip6", "target=gfx1010,cache=256KiB,memory=4GiB,budget=3900MiB,desktop=3700MiB,caches");
  expect_pass(machine.vramwalk("run allocation --json --min-coverage 1% --test on-demand --test buffer-churn"));
}

TEST_F(WineGamingPc, ARadeonWithoutAScreenIsKeptAwakeThroughHip) {
  machine.install("hip6", "target=gfx1010,cache=256KiB,memory=512MiB,budget=272MiB,evicts=4s");
  expect_pass(run_standard("5s"));
}

TEST_F(WineGamingPc, ARadeonWithoutAScreenIsKeptAwakeThroughVulkan) {
  install_vulkan("vendor=amd,discrete,memory=512MiB,budget=284MiB,evicts=4s");
  const Finished done = run_standard("5s");
  expect_pass(done);
  EXPECT_THAT(done.json["not_covered"].dump(), ::testing::Not(HasSubstr("arithmetic")));
}

}  // namespace
}  // namespace vramwalk::test
