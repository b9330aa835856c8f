// `targets`, and `repro` with a framework.
#include "end_to_end/machine.h"
#include "mock_kfd/mock_card.h"
#include "support/code_files.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Targets : public OnMachine {
 protected:
  Targets() {
    machine.files().write("env/torch/lib/libtorch_hip.so", hip_library({"gfx906", "gfx1030", "gfx1100"}));
    machine.files().write("log", "RuntimeError: HIP error: invalid device function\n");
  }

  void install_card(const std::string& chip) { machine.install("hip6", "memory=8MiB,cache=128KiB,target=" + chip); }

  // A wheel's has no version in its name.
  std::string add_own_runtime() {
    const std::string path = machine.files().path("env/torch/lib/libamdhip64.so");
    std::filesystem::copy_file(BUILD_FOLDER "/stand-ins/hip6/libamdhip64.so.6", path);
    return path;
  }
};

TEST_F(Targets, ExitsByWhetherEveryCardRuns) {
  EXPECT_EQ(machine.vramwalk("targets env --target gfx1030 --target gfx906").exit_code, 0);
  const Finished done = machine.vramwalk("targets env --target gfx1030 --target gfx1031 --json");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.json["files"][0]["targets"], Json({"gfx906", "gfx1030", "gfx1100"}));
  EXPECT_EQ(done.json["cards"][0]["override"], nullptr);
  EXPECT_EQ(done.json["cards"][1]["runs"], false);
  EXPECT_EQ(done.json["cards"][1]["override"], "10.3.0");
  for (const auto& [arguments, cause] : {std::pair("log", "found no GPU code"),
                                         {"missing", "No such file"},
                                         {"/dev/zero", "neither a file nor a folder"},
                                         {"env --target rx6700", "like sm_86"}}) {
    const Finished refused = machine.vramwalk(std::string("targets ") + arguments);
    EXPECT_EQ(refused.exit_code, 2);
    EXPECT_THAT(refused.errors, HasSubstr(cause));
  }
}

TEST_F(Targets, AnswersForTheTrueChipEvenWithoutRocm) {
  EXPECT_THAT(machine.vramwalk("targets env").output, StartsWith("No NVIDIA or AMD card was found"));
  install_card("gfx1031");
  machine.set("HSA_OVERRIDE_GFX_VERSION", "10.3.0");
  EXPECT_EQ(machine.vramwalk("targets env --json").json["cards"][0]["target"], "gfx1031");
  machine.unset("LD_LIBRARY_PATH");
  EXPECT_EQ(machine.vramwalk("targets env --json").json["cards"][0]["override"], "10.3.0");
}

TEST_F(Targets, FollowsLinksButNotInCirclesOrUpwards) {
  machine.files().write("libelsewhere.so", cuda_library({"sm_86"}));
  ASSERT_EQ(
      machine.shell("ln -s torch env/again && ln -s .. env/up && ln -s gone env/broken && mkfifo env/pipe").exit_code,
      0);
  EXPECT_EQ(machine.vramwalk("targets env --json").json["files"].size(), 1);
}

TEST_F(Targets, ReproTestsTheOneValueOnTheFrameworksOwnRuntime) {
  install_card("gfx1031");
  const std::string runtime = add_own_runtime();
  const Finished done = machine.vramwalk("repro log --framework env --out run --json");
  EXPECT_EQ(done.json["conclusion"]["outcome"], "reproduced");
  EXPECT_EQ(done.json["conclusion"]["cause"], "target-mismatch");
  EXPECT_EQ(done.json["safe_overrides"][0]["values"], Json({"10.3.0"}));
  EXPECT_EQ(done.json["safe_overrides"][0]["recommended"], "10.3.0");
  for (const Json& trial : done.json["devices"]) {
    EXPECT_EQ(trial["library"], runtime);
    EXPECT_EQ(trial["target"], "gfx1030");
  }
  EXPECT_THAT(machine.vramwalk("report run").output,
              StartsWith("REPRODUCED: on Simulated card, the tests point to code that was built for another "
                         "GPU.\nConclusion: PyTorch runs on gfx1031 only with HSA_OVERRIDE_GFX_VERSION=10.3.0"));
}

TEST_F(Targets, ReproRecommendsNoValueThatFailsOrCannotHelp) {
  install_card("gfx1031,overridden=fault");
  const Finished faulted = machine.vramwalk("repro log --framework env --json");
  EXPECT_EQ(faulted.json["safe_overrides"][0]["recommended"], nullptr);
  EXPECT_THAT(faulted.json["conclusion"]["sentence"], HasSubstr("did not pass with that value"));
  EXPECT_THAT(machine.vramwalk("repro log --json").json["conclusion"]["next_step"],
              HasSubstr("does not work on this card"));

  install_card("gfx1010");
  const Finished hopeless = machine.vramwalk("repro log --framework env --json");
  EXPECT_EQ(hopeless.json["safe_overrides"][0]["values"], Json::array());
  EXPECT_THAT(hopeless.json["conclusion"]["sentence"], HasSubstr("no override helps"));
}

TEST_F(Targets, ReproWithoutAFrameworkTriesOneValueAndSaysHowToBeSure) {
  install_card("gfx1031");
  const Finished done = machine.vramwalk("repro log --json");
  EXPECT_EQ(done.json["safe_overrides"][0]["values"], Json({"10.3.0"}));
  EXPECT_THAT(done.json["conclusion"]["next_step"], HasSubstr("=10.3.0. To be sure, run `vramwalk targets FOLDER`"));
}

TEST_F(Targets, AllowsForTheOverrideThatIsSet) {
  install_card("gfx1030");
  machine.set("HSA_OVERRIDE_GFX_VERSION", "10.3.1");
  const Finished wrong = machine.vramwalk("targets env --json");
  EXPECT_EQ(wrong.exit_code, 1);
  EXPECT_THAT(wrong.json["cards"][0]["sentence"], HasSubstr("unset it"));

  install_card("gfx1031");
  machine.set("HSA_OVERRIDE_GFX_VERSION", "10.3.0");
  EXPECT_EQ(machine.vramwalk("targets env --json").json["cards"][0]["override_is_set"], true);
  EXPECT_EQ(machine.vramwalk("repro log --framework env --json").json["conclusion"]["outcome"], "not-reproduced");
}

TEST_F(Targets, LetsNoValueForOneCardHarmAnother) {
  machine.install("hip6", "memory=8MiB,cache=128KiB,target=gfx1100;memory=8MiB,cache=128KiB,target=gfx1032");
  EXPECT_THAT(machine.vramwalk("targets env --json").json["cards"][1]["sentence"],
              HasSubstr("only together with ROCR_VISIBLE_DEVICES=1"));
  EXPECT_THAT(machine.vramwalk("repro log --framework env --json").json["conclusion"]["next_step"],
              HasSubstr("hide that card with ROCR_VISIBLE_DEVICES=0"));
}

TEST_F(Targets, TheUsersRuntimeIsLoadedAndNamed) {
  machine.install("hip6", "memory=8MiB,cache=128KiB,stuck=1MiB:3:1");
  const std::string runtime = add_own_runtime();
  EXPECT_THAT(machine.vramwalk("list").output, Not(HasSubstr(runtime)));
  const Finished named = machine.vramwalk("run --json --hip-library env/torch/lib/libamdhip64.so");
  EXPECT_THAT(named.findings()[0]["rerun"], HasSubstr("--hip-library " + runtime));
  machine.set("LD_LIBRARY_PATH", machine.files().path("env/torch/lib") + ":" BUILD_FOLDER "/stand-ins/hip6");
  EXPECT_THAT(machine.vramwalk("list").output, HasSubstr("HIP runtime: " + runtime));
}

TEST_F(Targets, ReproPassesTheValueOnTheRealRuntimeOfAFramework) {
  if (kHip6.folder.empty()) GTEST_SKIP() << kHip6.why_missing;
  const std::string runtime = machine.files().path("env/torch/lib/libamdhip64.so");
  ASSERT_EQ(machine.shell(fmt::format("ln -s '{}'/*.so* env/torch/lib/", kHip6.folder)).exit_code, 0);
  const Finished done = machine.shell(MockCard{"gfx1031", kHip6}.launcher() +
                                      " '" BUILD_FOLDER "/vramwalk' repro log --framework env --size 1MiB --json");
  ASSERT_EQ(done.json["safe_overrides"].size(), 1) << done.output;
  EXPECT_EQ(done.json["safe_overrides"][0]["recommended"], "10.3.0");
  EXPECT_EQ(done.device()["driver"], "HIP 6.3");
  EXPECT_EQ(done.device()["library"], runtime);
}

TEST_F(Targets, SaysWhyADriverShowsNoCard) {
  machine.install("cuda", "call=cuInit:803");
  const Finished done = machine.vramwalk("targets env");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.output, ::testing::AllOf(HasSubstr("cuda shows no card"), Not(HasSubstr("No NVIDIA or AMD card"))));
}

TEST_F(Targets, NamesAPyTorchForTheCpuBesideAnotherFramework) {
  machine.files().write("mixed/torch/lib/libtorch_cpu.so", elf({}));
  machine.files().write("mixed/libonnxruntime_providers_cuda.so", cuda_library({"sm_86"}));
  EXPECT_THAT(machine.vramwalk("targets mixed --target sm_86").output, HasSubstr("is a build for the CPU"));
}

TEST_F(Targets, ReproNamesTheMissingCodeThoughTheCardIsBadToo) {
  machine.files().write("old/libtorch_cuda.so", cuda_library({"sm_86"}));
  machine.files().write("log", "CUDA error: no kernel image is available for execution on the device\n");
  machine.install("cuda", "memory=8MiB,cache=128KiB,target=sm_90,stuck=1MiB:1:1");
  const Finished done = machine.vramwalk("repro log --framework old --json");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(done.json["conclusion"]["sentence"],
              ::testing::AllOf(HasSubstr("sm_90"), HasSubstr("returned wrong data")));
}

}  // namespace
}  // namespace vramwalk::test
