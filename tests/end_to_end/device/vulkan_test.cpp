#include <gmock/gmock.h>

#include <csignal>

#include "end_to_end/machine.h"
#include "model/launch_shape.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// The real software driver, under the validation layers.
class Lavapipe : public OnMachine {
 protected:
  Lavapipe() {
    machine.install("lavapipe", "");
    machine.set("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    machine.set("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT");
    machine.files().write("vk_layer_settings.txt",
                          "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG\n"
                          "khronos_validation.log_filename = validation.log\n"
                          "khronos_validation.report_flags = error,warn,info\n");
  }

  void expect_silent_pass(const std::string& arguments) {
    const Finished done = machine.vramwalk("run --json --device vulkan:0 --size 4MiB " + arguments);
    EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
    const std::vector<std::string> impossible{"out-of-memory", "registers", "matrix"};
    for (const Json& test : done.device()["tests"])
      EXPECT_EQ(test["status"], includes(impossible, test["name"].get<std::string>()) ? "skipped" : "finished") << test;
    EXPECT_THAT(machine.files().read("validation.log"),
                AllOf(HasSubstr("Validation Layer Active"), HasSubstr("SYNCHRONIZATION_VALIDATION"),
                      Not(HasSubstr("Validation Error")), Not(HasSubstr("Validation Warning"))));
  }
};

TEST_F(Lavapipe, PassesQuick) { expect_silent_pass("quick"); }
TEST_F(Lavapipe, PassesChip) { expect_silent_pass("chip --set length=10ms"); }
TEST_F(Lavapipe, PassesSizes) { expect_silent_pass("sizes"); }
TEST_F(Lavapipe, PassesCurves) { expect_silent_pass("curves"); }
TEST_F(Lavapipe, PassesAllocation) { expect_silent_pass("allocation"); }

TEST_F(Lavapipe, PassesEveryTestOfStandard) {
  machine.shell("'" BUILD_FOLDER "/vramwalk' suites standard | grep -v ^duration >once.toml");
  expect_silent_pass("once.toml --set wait=10ms --set length=1ms --set time=10ms");
}

TEST_F(Lavapipe, IsListedAsSoftwareAndNotTestedUnasked) {
  const Finished listed = machine.vramwalk("list --json");
  EXPECT_EQ(listed.exit_code, 3);
  EXPECT_EQ(listed.device()["memory_kind"], "software");
  EXPECT_THAT(machine.vramwalk("run").output,
              AllOf(HasSubstr("no GPU was found"), HasSubstr("only a software device")));
}

// One card, with a driver for CUDA and one for Vulkan.
class TwoDrivers : public OnMachine {
 protected:
  Finished on(const std::string& cuda, const std::string& vulkan, const std::string& command) {
    machine.install("cuda", "memory=16MiB,cache=256KiB," + cuda);
    machine.install("vulkan", "memory=32MiB," + vulkan);
    return machine.vramwalk(command + " --json");
  }
};

TEST_F(TwoDrivers, VulkanTellsAStuckBitFromAHealthyCardInEveryShape) {
  const u64 word = (3 * kMiB) - 4;
  for (const LaunchShape& shape : kLaunchShapes) {
    const std::string command = "run --device vulkan:0 --test march --size 4MiB --shape " + std::string(shape.name);
    EXPECT_EQ(on("", "", command).exit_code, 0) << shape.name;
    const Finished done = on("", "stuck=" + std::to_string(word) + ":5:1", command);
    EXPECT_EQ(done.device()["launch_shape"], shape.name);
    ASSERT_EQ(done.findings().size(), 1) << done.output;
    EXPECT_EQ(range_of(done.findings()[0]), (Range{word, word + 4})) << shape.name;
  }
}

TEST_F(TwoDrivers, MakeOneDevice) {
  const Finished listed = on("", "", "list");
  ASSERT_EQ(listed.json["devices"].size(), 1);
  EXPECT_EQ(listed.device()["also"], Json::array({"vulkan:0"}));
  EXPECT_EQ(on("", "", "run").json["devices"].size(), 1);
  EXPECT_EQ(on("", "", "run --device vulkan:0").device()["memory_bytes"], 32 * kMiB) << "the main heap";
}

TEST_F(TwoDrivers, HaveTheSameSensors) {
  const Json through_cuda = on("heat=61:61:1s", "discrete", "run --test march").device();
  const Json through_vulkan = on("heat=61:61:1s", "discrete", "run --test march --device vulkan:0").device();
  EXPECT_EQ(through_vulkan["peak"]["core_celsius"], 61);
  for (const char* field : {"pci", "peak", "health", "ecc_enabled"})
    EXPECT_EQ(through_vulkan[field], through_cuda[field]) << field;
}

TEST_F(TwoDrivers, VulkanStepsInWhereCudaDoesNotWork) {
  const Finished done = on("call=cuModuleLoadData:209", "", "run");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device(1)["id"], "vulkan:0");
  EXPECT_THAT(done.json["notes"][0], HasSubstr("tested through Vulkan"));
  EXPECT_EQ(on("call=cuMemAlloc_v2:crash", "", "run").exit_code, 3) << "a crash is not covered up";
  EXPECT_EQ(on("call=cuInit:803", "", "list").device()["id"], "vulkan:0");
}

TEST_F(TwoDrivers, VulkanDoesNotCoverUpADriverThatIsOutOfAction) {
  for (const std::string failure : {"cuDevicePrimaryCtxRetain:46", "cuDevicePrimaryCtxRetain:805", "cuModuleLoadData:2",
                                    "cuInit:802", "cuInit:803"}) {
    const Finished done = on("call=" + failure, "", "run");
    EXPECT_EQ(done.exit_code, 3) << failure;
    EXPECT_THAT(done.json["summary"], HasSubstr("error " + failure.substr(failure.find(':') + 1) + " ("));
  }
  EXPECT_EQ(on("call=cuModuleLoadData:214", "", "run").exit_code, 1) << "an ECC error is the card's at any time";
}

TEST_F(TwoDrivers, ACardThatIsHiddenFromCudaIsLeftAlone) {
  machine.set("CUDA_VISIBLE_DEVICES", "");
  const Finished done = on("", "", "run");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_EQ(done.json["devices"], Json::array());
}

TEST_F(TwoDrivers, ASecondOpinionTellsTheCardFromTheStack) {
  const Finished both = on("stuck=9MiB+36:5:1", "stuck=9MiB+36:5:1", "run --second-opinion");
  EXPECT_EQ(both.json["second_opinions"][0]["points_to"], "card");
  EXPECT_EQ(both.device(1)["findings"][0]["begin"], (9 * kMiB) + 36);
  EXPECT_EQ(both.device(1)["findings"][0]["bits"], Json::array({5}));

  machine.files().write("log", "CUDA_ERROR_ASSERT");
  const Finished one = on("trap=9MiB", "", "repro log");
  EXPECT_EQ(one.exit_code, 1);
  EXPECT_EQ(one.json["conclusion"]["cause"], "driver");
  EXPECT_THAT(one.json["conclusion"]["sentence"], HasSubstr("passes through Vulkan"));
  EXPECT_EQ(on("trouble=xid-48:1ms", "", "repro log").json["conclusion"]["cause"], "vram")
      << "the card's own word stands";
  EXPECT_EQ(on("trap=9MiB", "", "run").json["devices"].size(), 1) << "it was not asked for";
}

TEST_F(TwoDrivers, WhatADeviceLacksIsSkippedWithTheReason) {
  const std::string run = "run standard --device vulkan:0 --test width-1";
  const Finished done = on("", "basic", run + " --test width-2 --test speed-map");
  EXPECT_EQ(done.exit_code, 3) << "a test that was named did not run";
  EXPECT_EQ(
      done.device()["tests"][2],
      Json::parse(R"({"name": "width-1", "status": "skipped", "reason": "this device has no 8-bit storage access"})"));
  EXPECT_EQ(on("", "basic", run).exit_code, 3) << "nothing was tested";
}

TEST_F(TwoDrivers, ALostDeviceWhoseWaitsSucceedIsAFault) {
  const Finished done = on("", "lost=120", "run --device vulkan:0 --fail-fast");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(done.findings().at(0)["message"], HasSubstr("the device was lost"));
}

TEST_F(TwoDrivers, ALossThatAnotherProgramCouldHaveCausedIsIncomplete) {
  for (const auto& [loss, why] :
       {std::pair{"refuses-submit", "no work of this test on it"}, {"once=was-lost", "did not come back"}}) {
    const Finished done = on("", std::string("lost=120,") + loss, "run --device vulkan:0");
    EXPECT_EQ(done.exit_code, 3) << loss;
    EXPECT_THAT(done.problems(), HasSubstr(why));
  }
}

TEST_F(TwoDrivers, ALossAfterALongWaitIsAHangAndIsNotProvokedAgain) {
  const Finished alone = on("", "lost=120,delay=700ms", "run --device vulkan:0");
  EXPECT_EQ(alone.findings().at(0)["kind"], "hang");
  EXPECT_EQ(alone.device()["restarts"], 0);
  const Finished shared = on("display", "lost=120,delay=700ms", "run --device vulkan:0");
  EXPECT_THAT(shared.problems(), HasSubstr("Any program on it can cause that"));
  EXPECT_EQ(shared.device()["restarts"], 0);
  EXPECT_EQ(on("trap=9MiB,status=702", "", "run --second-opinion").json["devices"].size(), 1);
}

TEST_F(TwoDrivers, OneCleanPassDoesNotClearACardOfErrorsThatComeAndGo) {
  machine.files().write("log", "CUDA_ERROR_ASSERT");
  const Finished done = on("flaky=9MiB-10MiB:3:0.00001", "", "repro log");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.json["second_opinions"][0]["points_to"], "unknown");
  EXPECT_EQ(done.json["conclusion"]["cause"], nullptr);
  EXPECT_THAT(done.json["conclusion"]["next_step"], HasSubstr("burn-in --device cuda:0 --device vulkan:0"));
  EXPECT_EQ(on("flaky=10MiB:3:0.7", "", "repro log").json["second_opinions"][0]["points_to"], "unknown");
}

TEST_F(TwoDrivers, ABudgetThatLagsBehindAFreeIsWaitedFor) {
  const Finished done = on("", "lag=200ms", "run sizes --device vulkan:0 --test sizes");
  EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
  EXPECT_EQ(done.device()["sizes"]["largest_bytes"], done.device()["arena"]["bytes"]);
}

TEST_F(TwoDrivers, RadvIsToldNotToCompress) {
  on("", "", "list");
  machine.set("RADV_DEBUG", "info");
  const pid_t process = machine.start("run --device vulkan:0 --duration 1h --out run");
  machine.await_journal("test-started");
  EXPECT_THAT(os::read_attribute("/proc/" + std::to_string(machine.workers().at(0)) + "/environ").value_or(""),
              HasSubstr("RADV_DEBUG=info,nodcc"));
  ::kill(process, SIGINT);
  machine.finish(process);
}

TEST_F(TwoDrivers, GpuCheckSetsVulkanBesideCuda) {
  on("kernels=ptx,memory=6MiB", "", "list");
  // Without the benchmarks beside it.
  std::filesystem::create_symlink(BUILD_FOLDER "/vramwalk", machine.files().path("alone"));
  const Finished done = machine.shell("'" SOURCE_FOLDER "/scripts/gpu-check' --binary ./alone --out out --burn-in 1");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_THAT(done.output, AllOf(HasSubstr("== rates-vulkan =="), HasSubstr("Vulkan against cuda:0")));
}

}  // namespace
}  // namespace vramwalk::test
