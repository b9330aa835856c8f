// HSA_OVERRIDE_GFX_VERSION, and --env.
#include <gmock/gmock.h>

#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kOverride = "HSA_OVERRIDE_GFX_VERSION";

class Overrides : public OnMachine {
 protected:
  void install(const std::string& card, const std::string& library = "hip6") {
    machine.install(library, "memory=16MiB,cache=512KiB," + card);
  }
  Finished run_with(const std::string& values) {
    return machine.vramwalk("run --json --hang-timeout 2s --env HSA_OVERRIDE_GFX_VERSION=" + values);
  }

  // "10.3.0 passed", for each trial.
  static std::vector<std::string> rows(const Finished& done) {
    std::vector<std::string> found;
    for (const Json& trial : done.json.at("devices")) {
      const Json value = trial["env"].value(kOverride, Json());
      found.push_back((value.is_null() ? "unset" : value.get<std::string>()) + " " +
                      trial["outcome"].get<std::string>());
    }
    return found;
  }
};

TEST_F(Overrides, TheSuiteTriesOnlyTheChipsOwnFamily) {
  install("target=gfx1010");
  const Finished done = machine.vramwalk("run gfx-override --json --out run");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_THAT(rows(done), ElementsAre("unset passed", "10.1.1 passed", "10.1.2 passed", "10.1.3 passed"));
  EXPECT_EQ(done.device(1)["target"], "gfx1011");
  EXPECT_EQ(done.device(1)["true_target"], "gfx1010");
  EXPECT_EQ(done.json["safe_overrides"][0]["values"], Json::array({"unset"})) << "the others have more instructions";
  EXPECT_EQ(done.json["safe_overrides"][0]["recommended"], nullptr);
  EXPECT_THAT(machine.vramwalk("report run").output,
              AllOf(says("gfx1012 loaded passed passed pass"), HasSubstr("Safe for the gfx1010")));
}

TEST_F(Overrides, AChipThatThisRocmDoesNotKnowIsFoundThroughTheKernel) {
  install("target=gfx1036", "hip5");
  EXPECT_THAT(machine.vramwalk("list").output, HasSubstr("the kernel has a gfx1036"));
  const Finished done = machine.vramwalk("run gfx-override --json");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(rows(done).at(0), "unset absent");
  EXPECT_EQ(done.json["safe_overrides"][0]["values"][0], "10.3.0");
}

TEST_F(Overrides, AValueThatNamesNoChipIsExplained) {
  install("target=gfx906");
  const Finished done = run_with("unset,8.3.0,,9.0");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(rows(done), ElementsAre("unset passed", "8.3.0 absent", " absent", "9.0 absent"));
  EXPECT_THAT(done.json["notes"].dump(), AllOf(HasSubstr("names no chip"), HasSubstr("empty"), HasSubstr("malformed")));
}

TEST_F(Overrides, AForeignValueIsWarnedOfAndNotBlamedOnTheCard) {
  for (const std::string behaviour : {"driver=60300000", "driver=70000000", "overridden=hang"}) {
    install("target=gfx1010," + behaviour);
    const Finished done = run_with("10.3.0");
    EXPECT_EQ(done.exit_code, 3) << behaviour;
    EXPECT_THAT(done.errors, HasSubstr("warning: HSA_OVERRIDE_GFX_VERSION=10.3.0 runs code for gfx1030"));
    EXPECT_THAT(rows(done),
                ElementsAre(behaviour.ends_with("hang") ? "10.3.0 hung" : "10.3.0 faulted", "unset passed"));
    EXPECT_EQ(done.findings().at(0)["kind"], "target-mismatch");
    EXPECT_EQ(done.device()["restarts"], 0);
  }
}

TEST_F(Overrides, DoNotExcuseABadCard) {
  install("target=gfx1031,fault=9MiB");
  const Finished faulting = run_with("10.3.0");
  EXPECT_EQ(faulting.exit_code, 1);
  EXPECT_EQ(faulting.findings().at(0)["kind"], "fault");
  install("target=gfx1031,stuck=9MiB:3:1");
  EXPECT_EQ(run_with("10.3.0").findings().at(0)["kind"], "corruption");
}

TEST_F(Overrides, Rocm7FaultsInEitherWay) {
  install("driver=70000000,fault=9MiB");
  EXPECT_THAT(machine.vramwalk("run --json").device()["driver_output"], HasSubstr("Memory access fault"));
  const Finished done = machine.vramwalk("run --json --env HIP_SKIP_ABORT_ON_GPU_ERROR=unset,0");
  EXPECT_THAT(done.device(0)["findings"][0]["message"], HasSubstr("error 700"));
  EXPECT_THAT(done.device(1)["driver_output"], HasSubstr("Memory access fault"));
  EXPECT_THAT(done.device(1)["findings"][0]["rerun"], HasSubstr("--env HIP_SKIP_ABORT_ON_GPU_ERROR=0"));
}

TEST_F(Overrides, AnInheritedOneIsDroppedIfItCouldHarmOrHide) {
  install("target=gfx1031", "hip5");
  for (const char* value : {"9.0.6", "8.3.0", "", "10.3.6"}) {
    machine.set(kOverride, value);
    const Finished done = machine.vramwalk("run --json");
    EXPECT_EQ(done.exit_code, 0) << value;
    EXPECT_EQ(done.device()["target"], "gfx1031");
    EXPECT_THAT(done.json["notes"].dump(), HasSubstr("drops it"));
  }
  machine.set(kOverride, "10.3.0");
  EXPECT_EQ(machine.vramwalk("run --json").device()["target"], "gfx1030");
}

TEST_F(Overrides, CodeForGfx906IsForeignToTheOtherVegas) {
  install("target=gfx900");
  EXPECT_THAT(rows(machine.vramwalk("run gfx-override --json")),
              ::testing::Not(::testing::Contains(HasSubstr("9.0.6"))));
  EXPECT_THAT(run_with("9.0.6").errors, HasSubstr("another instruction set"));
  machine.set(kOverride, "9.0.6");
  EXPECT_EQ(machine.vramwalk("run --json").device()["target"], "gfx900");
  install("target=gfx906");
  machine.set(kOverride, "9.0.0");
  EXPECT_THAT(machine.vramwalk("list").output, HasSubstr("keeps it"));
}

TEST_F(Overrides, ListShowsTheTrueAndTheReportedTarget) {
  install("target=gfx1010");
  machine.set("HSA_OVERRIDE_GFX_VERSION_1", "10.3.0");
  EXPECT_THAT(machine.vramwalk("list").output, HasSubstr("true target gfx1010, reported target gfx1030"));
  machine.unset("HSA_OVERRIDE_GFX_VERSION_1");
  machine.set(kOverride, "8.3.0");
  EXPECT_THAT(machine.vramwalk("list --json").json["notes"][0], HasSubstr("silently vanishes"));
}

TEST_F(Overrides, SeveralVariablesMultiply) {
  machine.install("cuda", "memory=16MiB,cache=512KiB;memory=16MiB,cache=512KiB");
  const Finished done =
      machine.vramwalk(R"(run map --json --device cuda:1 --env A=1,2 --env 'CUDA_VISIBLE_DEVICES=unset,1\,0')");
  EXPECT_EQ(done.exit_code, 0);
  ASSERT_EQ(done.json["devices"].size(), 4);
  EXPECT_EQ(done.device(3)["env"], Json::parse(R"({"A": "2", "CUDA_VISIBLE_DEVICES": "1,0"})"));
  EXPECT_EQ(done.device(3)["pci"], "0000:02:00.0");
}

TEST_F(Overrides, AHangWithoutOneEndsTheMatrix) {
  install("target=gfx1010,hang=9MiB");
  EXPECT_THAT(rows(machine.vramwalk("run gfx-override --json --hang-timeout 2s")),
              ElementsAre("unset hung", "10.1.1 not-run", "10.1.2 not-run", "10.1.3 not-run"));
}

}  // namespace
}  // namespace vramwalk::test
