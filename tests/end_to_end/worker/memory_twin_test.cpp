// Cards whose memory is tested through Vulkan unasked: a GeForce for its clock, and an APU for its carve-out.
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kWrongAtFullClock = "full-clock,stuck=5MiB:3:1";

class GeForce : public OnMachine {
 protected:
  Finished on(const std::string& cuda, const std::string& vulkan, const std::string& command) {
    machine.install("cuda", "name=GeForce RTX 3090,memory=16MiB,cache=256KiB,consumer," + cuda);
    machine.install("vulkan", "discrete,memory=16MiB," + vulkan);
    return machine.vramwalk(command + " --json");
  }

  // Long enough for a reading of the sensors under load.
  static std::string standard(const std::string& more = "") {
    return "run standard --test march --duration 2s " + more;
  }
  static std::string gaps(const Finished& done) { return done.json["not_covered"].dump(); }
};

TEST_F(GeForce, ThatIsWrongOnlyAtItsFullClockFails) {
  for (const std::string& command : {standard(), standard("--device cuda:0"), std::string("watch --duration 2s"),
                                     std::string("run burn-in --test traffic --duration 2s")}) {
    SCOPED_TRACE(command);
    const Finished done = on("", kWrongAtFullClock, command);
    EXPECT_EQ(done.exit_code, 1);
    ASSERT_EQ(done.json["devices"].size(), 1);
    EXPECT_EQ(done.device()["id"], "cuda:0");
    EXPECT_EQ(done.device()["memory_through"]["id"], "vulkan:0");
    ASSERT_THAT(kinds_in(done.device()), ElementsAre("corruption"));
    const std::string rerun = done.findings()[0]["rerun"];
    EXPECT_EQ(machine.vramwalk(rerun.substr(rerun.find(' '))).exit_code, 1) << rerun;
  }
}

TEST_F(GeForce, HasItsChipTestedThroughCudaAndItsMemoryAtTheFullClockAgainAfterwards) {
  machine.files().write(
      "mine.toml",
      "full_clock = true\ntest = [{probe='pattern', name='before'}, {probe='registers', length='10ms'},"
      "{probe='arithmetic', type='fp32', length='10ms'}, {probe='march'}]");
  const std::string chip = "kernels=ptx,units=2,";
  const Finished healthy = on(chip, "", "run mine.toml --duration 3s");
  EXPECT_EQ(healthy.exit_code, 0) << healthy.json["summary"];
  EXPECT_EQ(healthy.device()["units_tested"], 2);
  EXPECT_THAT(healthy.device()["tests"].dump(), Not(HasSubstr("skipped")));
  EXPECT_THAT(gaps(healthy), Not(HasSubstr("clock")));

  const Finished core = on(chip + "unit=1:fp32:30:1", "", "run mine.toml");
  ASSERT_THAT(kinds_in(core.device()), ElementsAre("miscalculation"));
  EXPECT_EQ(core.findings()[0]["unit"], 1);
  EXPECT_EQ(on(chip, kWrongAtFullClock, "run mine.toml --test registers --test march").exit_code, 1);
}

TEST_F(GeForce, SaysWhereTheFullClockWasNotCovered) {
  const std::string missed = "the memory at the clock of games (it ran at 3000 MHz of 3125 MHz";
  EXPECT_THAT(gaps(on("capped", "", standard())), HasSubstr(missed + "; Vulkan did not reach that clock either)"));
  EXPECT_THAT(gaps(on("", "", "run --duration 2s")), HasSubstr(missed + ")"));

  const Finished kept = on("", kWrongAtFullClock, standard("--keep-api"));
  EXPECT_EQ(kept.device()["memory_through"], nullptr);
  EXPECT_THAT(gaps(kept), HasSubstr(missed + ")"));

  for (const char* breakage : {"call=vkCreateDevice:3", "lost=1"}) {
    const Finished broken = on("", breakage, standard());
    EXPECT_EQ(broken.exit_code, 0) << breakage;
    EXPECT_THAT(gaps(broken), HasSubstr(missed));
    EXPECT_THAT(broken.device()["notes"].dump(), HasSubstr("could not be tested through Vulkan: "));
  }

  machine.set("VK_ICD_FILENAMES", "/nonexistent");
  EXPECT_THAT(gaps(machine.vramwalk(standard("--json"))), HasSubstr(missed + "; that needs the card's Vulkan driver)"));
}

TEST_F(GeForce, ACardThatCudaRunsAtItsFullClockStaysThere) {
  machine.install("vulkan", "discrete,memory=16MiB");
  for (const char* card : {"name=GeForce", "ecc"}) {
    machine.install("cuda", std::string("memory=16MiB,cache=256KiB,") + card);
    const Finished done = machine.vramwalk(standard("--json"));
    EXPECT_EQ(done.device()["memory_through"], nullptr) << card;
    EXPECT_THAT(gaps(done), Not(HasSubstr("clock"))) << card;
  }
}

TEST_F(GeForce, IsNotClearedByASecondOpinionAtTheLowerClock) {
  const Finished done = on("", kWrongAtFullClock, standard("--second-opinion"));
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.device(1)["memory_through"], nullptr);
  EXPECT_EQ(done.json["second_opinions"][0]["points_to"], "unknown");
  EXPECT_THAT(done.json["second_opinions"][0]["sentence"], HasSubstr("CUDA runs its memory at a lower clock"));
}

TEST_F(GeForce, WhatGoesWrongThroughCudaIsNotPutDownToVulkan) {
  const Finished link = on("link=host:1:1:0.02", "", standard("--test host-link --set time=50ms --second-opinion"));
  EXPECT_EQ(link.exit_code, 1);
  EXPECT_EQ(link.json["second_opinions"], Json::array());

  const Finished hang = on("display,memory=280MiB,call=cuMemcpyHtoDAsync_v2:702", "memory=280MiB",
                           standard("--test host-link --size 16MiB"));
  EXPECT_THAT(kinds_in(hang.device()), ElementsAre("hang")) << hang.json["summary"];
}

TEST_F(GeForce, IsTestedForACrashAtTheClockThatTheProgramHad) {
  machine.files().write("game.log", "D3D12RHI: DXGI_ERROR_DEVICE_HUNG\n");
  const Finished game = on("", kWrongAtFullClock, "repro game.log --duration 3s");
  EXPECT_EQ(game.json["conclusion"]["outcome"], "reproduced");
  EXPECT_THAT(game.json["conclusion"]["next_step"], Not(HasSubstr("burn-in")));

  machine.files().write("job.log", "RuntimeError: CUDA error: the launch timed out and was terminated\n");
  const Finished job = on("", kWrongAtFullClock, "repro job.log --duration 3s");
  EXPECT_NE(job.exit_code, 1);
  for (const Json& device : job.json["devices"]) EXPECT_EQ(device["memory_through"], nullptr);
}

TEST_F(GeForce, StaysOnVulkanAfterAFault) {
  const Finished done = on("", "lost=120", standard());
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_GT(done.device()["restarts"], 0);
  EXPECT_THAT(kinds_in(done.device()), ::testing::Each("fault"));
}

class Apu : public OnMachine {
 protected:
  // HIP serves 24 MiB of the host's RAM, and Vulkan 64 MiB of carve-out before that.
  Finished on(const std::string& vulkan, const std::string& command) {
    machine.files().write("root/proc/meminfo", "MemTotal: 1000000 kB\nMemAvailable: 65536 kB\n");
    machine.install("hip6", "target=gfx1151,memory=24MiB,cache=256KiB");
    machine.put_amd_attribute("mem_info_vram_total", std::to_string(64 * kMiB));
    machine.put_amd_attribute("mem_info_vram_used", "0");
    machine.install("vulkan", "vendor=amd,memory=88MiB,window=64MiB," + vulkan);
    return machine.vramwalk(command + " --json");
  }
};

TEST_F(Apu, HasTheCarveOutThatHipDoesNotServeTestedThroughVulkan) {
  const Finished healthy = on("", "run");
  EXPECT_EQ(healthy.exit_code, 0) << healthy.json["summary"];
  ASSERT_EQ(healthy.json["devices"].size(), 1);
  EXPECT_EQ(healthy.device()["id"], "hip:0");
  EXPECT_GE(healthy.device()["tested_bytes"], 64 * kMiB);
  EXPECT_THAT(healthy.device()["notes"].dump(),
              AllOf(HasSubstr("serves first the 64 MiB"), Not(HasSubstr("not tested"))));
  EXPECT_EQ(on("stuck=50MiB:3:1", "run --device hip:0").exit_code, 1);
}

TEST_F(Apu, KeepsHipForASuiteThatIsAboutHip) {
  const Finished done = on("stuck=5MiB:3:1", "run large-batch");
  EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
  EXPECT_THAT(done.device()["notes"].dump(), HasSubstr("sets aside for it were not tested"));
}

}  // namespace
}  // namespace vramwalk::test
