// The tests of the chip through the shipped SPIR-V, which lavapipe runs.
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class VulkanChip : public OnMachine {
 protected:
  // Lavapipe compiles a shader at its first launch, which for matrices takes long.
  Finished run(const std::string& card, const std::string& arguments = "") {
    machine.install("vulkan", "discrete," + card);
    if (!driver.empty()) machine.set("VK_ICD_FILENAMES", driver);
    return machine.vramwalk("run chip --json --set length=10ms --hang-timeout 5m " + arguments);
  }

  static std::vector<std::string> measured(const Finished& done) {
    return transformed(done.device()["measurements"], [](const Json& each) { return each["name"].get<std::string>(); });
  }

  std::string driver;
};

TEST_F(VulkanChip, TestsEachTypeThatTheDeviceHasAndClaimsNoUnits) {
  const Finished done = run("");
  EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
  EXPECT_THAT(measured(done), ElementsAre("integer", "fp16", "fp32", "fp64"));
  for (const char* field : {"units", "units_tested", "tested_unit_ids"})
    EXPECT_EQ(done.device()[field], nullptr) << field;
  EXPECT_THAT(done.json["not_covered"].dump(), HasSubstr("registers and matrix (skipped)"));
  EXPECT_THAT(measured(run("basic")), ElementsAre("integer", "fp16", "fp32"));
}

TEST_F(VulkanChip, AnErrorInEachTestIsTheCards) {
  for (const std::string test : {"shared-memory", "loads", "integer", "fp16", "fp32", "fp64"}) {
    const Finished done = run("unit=0:fp32:9:1", "--test " + test);
    EXPECT_EQ(done.exit_code, 1) << test;
    ASSERT_EQ(done.findings().size(), 1) << test << done.findings();
    EXPECT_EQ(done.findings()[0]["subject"], "card") << test;
    EXPECT_EQ(done.findings()[0]["bits"], Json::array({9})) << test;
  }
}

TEST_F(VulkanChip, NamesTheMultiprocessorWhereTheDriverDoes) {
  const Finished healthy = run("unit-ids");
  EXPECT_EQ(healthy.exit_code, 0) << healthy.json["summary"];
  EXPECT_EQ(healthy.device()["units"], 4);
  EXPECT_EQ(healthy.device()["units_tested"], 4);
  const Finished done = run("unit-ids,unit=0:fp32:9:1", "--test fp32");
  ASSERT_EQ(done.findings().size(), 1);
  EXPECT_EQ(done.findings()[0]["unit"], 0);
  EXPECT_EQ(done.findings()[0]["part"], "fp32");
}

TEST_F(VulkanChip, AKernelThatTheDriverRefusesStopsNoOtherTest) {
  const Finished done = run("call=vkCreateComputePipelines:13");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_THAT(done.device()["tests"][1]["reason"], HasSubstr("the driver does not compile its kernel"));
  EXPECT_THAT(measured(done), ElementsAre("integer", "fp16", "fp32", "fp64"));
}

TEST_F(VulkanChip, HeatsWithMatricesAndChecksWhatItReads) {
  if (std::string_view(NEW_LAVAPIPE).ends_with("NOTFOUND"))
    GTEST_SKIP() << "there is no build/lavapipe; .ci/run installs it";
  const auto heat = [&](const std::string& defect) {
    machine.install("vulkan", "discrete,memory=288MiB," + defect);
    machine.set("VK_ICD_FILENAMES", NEW_LAVAPIPE);
    return machine.vramwalk("run burn-in --json --test compute --set time=200ms --size 9000KiB --hang-timeout 5m");
  };
  EXPECT_EQ(heat("").exit_code, 0);
  EXPECT_THAT(heat("unit=0:mma:9:1").findings().dump(), HasSubstr("the matrix-fp16 test went wrong"));
}

TEST_F(VulkanChip, TestsMatricesOnADriverThatIsKnownToBeSound) {
  driver = NEW_LAVAPIPE;
  if (driver.ends_with("NOTFOUND")) GTEST_SKIP() << "there is no build/lavapipe; .ci/run installs it";
  const Finished healthy = run("", "--test matrix");
  EXPECT_EQ(healthy.exit_code, 0) << healthy.json["summary"];
  EXPECT_THAT(measured(healthy), ElementsAre("matrix-fp16", "matrix-int8"));

  const Finished done = run("unit=0:mma:9:1", "--test matrix");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(done.findings().dump(), HasSubstr("the matrix-fp16 test went wrong"));
  EXPECT_EQ(done.findings().at(0)["bits"], Json::array({9}));
  machine.files().write("int8.toml", "test = [{probe='matrix', type='int8', length='10ms'}]");
  EXPECT_EQ(machine.vramwalk("run int8.toml --hang-timeout 5m").exit_code, 1);

  EXPECT_EQ(run("vendor=amd", "--test matrix").device()["tests"][0]["status"], "skipped") << "AMD's own driver";
}

}  // namespace
}  // namespace vramwalk::test
