// The shipped AMD code on the real HIP runtime, with mock cards below it.
#include <fmt/core.h>

#include "end_to_end/machine.h"
#include "mock_kfd/mock_card.h"
#include "model/launch_shape.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;

class RocmRuntime : public OnMachine, public ::testing::WithParamInterface<MockCard> {
 protected:
  void SetUp() override {
    if (GetParam().runtime.folder.empty()) GTEST_SKIP() << GetParam().runtime.why_missing;
  }

  void give_defect(const char* kind, u64 offset) {
    machine.set("MOCK_KFD_DEFECT", kind);
    machine.set("MOCK_KFD_DEFECT_AT", std::to_string(offset));
  }

  Finished run_on_mock(const std::string& arguments) {
    // The stand-ins for NVIDIA's libraries keep a real card of theirs out of the run.
    const std::string launcher = GetParam().launcher(BUILD_FOLDER "/stand-ins/cuda:" BUILD_FOLDER "/stand-ins/nvml");
    Finished done =
        machine.shell(fmt::format("{} '{}/vramwalk' run --json --seed 1 {}", launcher, BUILD_FOLDER, arguments));
    EXPECT_THAT(machine.workers(), ::testing::IsEmpty());
    EXPECT_EQ(done.device()["name"], kMockCardName) << done.output << done.errors;
    return done;
  }

  // The only one, or null.
  static Json finding_of(const Finished& done) {
    EXPECT_EQ(done.findings().size(), 1) << done.output;
    return done.findings().size() == 1 ? done.findings()[0] : Json();
  }
};

// Each runtime drives a chip with waves of 64 lanes, and one with waves of 32.
INSTANTIATE_TEST_SUITE_P(Mock, RocmRuntime,
                         ::testing::Values(MockCard{"gfx906", kSystemHip}, MockCard{"gfx1030", kSystemHip},
                                           MockCard{"gfx942", kHip6}, MockCard{"gfx1201", kHip6}),
                         [](const auto& card) { return card.param.name(); });

TEST_P(RocmRuntime, PassesAHealthyCard) {
  const Finished done = run_on_mock("--size 4MiB");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device()["target"], GetParam().chip);
  EXPECT_EQ(done.device()["tested_bytes"], 4 * kMiB);
  EXPECT_EQ(done.findings().dump(), "[]");
  EXPECT_EQ(done.problems(), "[]");
  if (done.device()["target"].get<std::string>().starts_with("gfx1")) {
    EXPECT_EQ(done.device()["peak_gbps"], 64) << "for GDDR6, from the clock and the width that the runtime gives";
  }
}

TEST_P(RocmRuntime, LocatesAStuckBit) {
  const u64 word = (3 * kMiB) + 36;
  give_defect("stuck-bit", word + 2);
  const Finished done = run_on_mock("--test march --size 4MiB");
  EXPECT_EQ(done.exit_code, 1);
  Json finding = finding_of(done);
  ASSERT_EQ(finding["kind"], "corruption");
  EXPECT_EQ(range_of(finding), (Range{word, word + 4}));
  EXPECT_EQ(finding["bits"], Json::array({16}));
  EXPECT_EQ(finding["signature"], "stuck");
}

TEST_P(RocmRuntime, TellsAStuckBitFromAHealthyCardInTheOtherShapes) {
  const u64 word = (3 * kMiB) - 4;
  for (const LaunchShape& shape : std::span(kLaunchShapes).subspan(1)) {
    const std::string arguments = fmt::format("--test march --size 3MiB --shape {}", shape.name);
    machine.unset("MOCK_KFD_DEFECT");
    EXPECT_EQ(run_on_mock(arguments).exit_code, 0) << shape.name;
    give_defect("stuck-bit", word);
    const Finished done = run_on_mock(arguments);
    EXPECT_EQ(done.device()["launch_shape"], shape.name);
    EXPECT_EQ(range_of(finding_of(done)), (Range{word, word + 4})) << shape.name;
  }
}

TEST_P(RocmRuntime, NarrowsAPageFault) {
  give_defect("page-fault", 7 * kMiB);
  // With this much memory a launch covers 4 MiB, so there is something to narrow. One pass keeps it quick.
  machine.files().write("once.toml", "name = 'once'\n[[test]]\nprobe = 'march'\nelements = 'any(w0); any(r0)'\n");
  const Finished done = run_on_mock("once.toml --size 16MiB");
  EXPECT_EQ(done.exit_code, 1);
  Json finding = finding_of(done);
  ASSERT_EQ(finding["kind"], "fault");
  EXPECT_EQ(range_of(finding), (Range{6 * kMiB, 8 * kMiB}));
  EXPECT_EQ(finding["intermittent"], false);
  EXPECT_THAT(done.device()["driver_output"], HasSubstr("Memory access fault"));
  EXPECT_EQ(done.device()["tested_bytes"], 14 * kMiB);
}

TEST_P(RocmRuntime, DoesNotProvokeAHangAgain) {
  give_defect("hang", 3 * kMiB);
  const Finished done = run_on_mock("--test march --size 4MiB --hang-timeout 3s");
  EXPECT_EQ(done.exit_code, 1);
  Json finding = finding_of(done);
  ASSERT_EQ(finding["kind"], "hang");
  EXPECT_TRUE(range_of(finding).contains(3 * kMiB)) << finding;
  EXPECT_EQ(done.device()["restarts"], 0);
}

TEST_P(RocmRuntime, LocatesASlowRange) {
  give_defect("slow", 2 * kMiB);
  const Finished done = run_on_mock("--size 4MiB");
  EXPECT_EQ(done.exit_code, 4);
  Json finding = finding_of(done);
  ASSERT_EQ(finding["kind"], "slow");
  EXPECT_EQ(range_of(finding), (Range{2 * kMiB, 4 * kMiB}));
  // The mock's clock gives 50 GB/s and an eighth of that, less the cost of a launch.
  EXPECT_NEAR(finding["typical_gbps"].get<double>(), 45, 5);
  EXPECT_NEAR(finding["gbps"].get<double>(), 6, 0.5);
}

TEST_P(RocmRuntime, PassesEveryOverrideThatTheRuntimeKnows) {
  // HIP 5.2 knows neither gfx909 nor gfx1036, and shows no GPU under them.
  const std::map<std::string_view, std::vector<std::string>> outcomes{
      {"gfx906", {"gfx906", "gfx900", "gfx902", "gfx904", "absent", "gfx90c"}},
      {"gfx1030", {"gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "absent"}},
      {"gfx942", {"gfx942", "gfx940", "gfx941"}},
      {"gfx1201", {"gfx1201", "gfx1200"}}};
  const Finished done = run_on_mock("gfx-override --size 256KiB");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  std::vector<std::string> seen;
  for (const Json& trial : done.json.at("devices")) {
    EXPECT_EQ(trial["true_target"], GetParam().chip);
    if (trial["outcome"] == "passed") {
      EXPECT_THAT(transformed(trial["grid"], [](const Json& cell) { return cell["status"].get<std::string>(); }),
                  ::testing::AllOf(::testing::SizeIs(11), ::testing::Each("right")));
    }
    seen.push_back(trial[trial["outcome"] == "passed" ? "target" : "outcome"]);
  }
  EXPECT_EQ(seen, outcomes.at(GetParam().chip));
  EXPECT_EQ(done.json["safe_overrides"][0]["values"][0], "unset");
}

TEST_P(RocmRuntime, ChecksEveryLoadOfTheCurves) {
  const Finished done = run_on_mock("curves --size 8KiB");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device()["curve"].size(), 2);
}

TEST_P(RocmRuntime, PassesTheTestsOfTheChipInEachType) {
  const std::map<std::string_view, size_t> types{{"gfx906", 4}, {"gfx1030", 4}, {"gfx942", 11}, {"gfx1201", 8}};
  const Finished done = run_on_mock("chip --set length=10ms");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device()["units_tested"], done.device()["units"]);
  EXPECT_EQ(done.device()["measurements"].size(), types.at(GetParam().chip));
  EXPECT_THAT(done.device()["notes"], ::testing::Each(HasSubstr("skipped")))
      << "the host must compute what the matrix units do";
}

TEST_P(RocmRuntime, NamesABadMultiprocessor) {
  const std::map<std::string_view, int> second_unit{
      {"gfx906", 89}, {"gfx1030", 89}, {"gfx942", 1369}, {"gfx1201", 217}};
  const bool has_matrix_units = GetParam().runtime.name == kHip6.name;
  give_defect(has_matrix_units ? "matrix-bit" : "lds-bit", has_matrix_units ? 9 : 65533);
  const Finished done = run_on_mock("chip --set length=10ms");
  EXPECT_EQ(done.exit_code, 1);
  for (const Json& finding : done.findings()) {
    EXPECT_EQ(finding["unit"], second_unit.at(GetParam().chip)) << finding;
    EXPECT_EQ(finding["part"], has_matrix_units ? "matrix" : "shared-memory");
    EXPECT_EQ(finding["bits"], Json::array({has_matrix_units ? 9 : 8}));
  }
}

TEST_P(RocmRuntime, HeatsAHealthyCard) {
  const Finished done = run_on_mock("burn-in --test compute --set time=100ms --size 2MiB");
  EXPECT_EQ(done.exit_code, 0) << done.output;
}

class TwoMockCards : public RocmRuntime {};
INSTANTIATE_TEST_SUITE_P(Mock, TwoMockCards, ::testing::Values(MockCard{"gfx942,gfx942", kHip6}));

TEST_P(TwoMockCards, TheResetOfOneIsNotBlamedOnTheOtherOrProvokedAgain) {
  machine.set("MOCK_KFD_DEFECT_CARD", "1");
  for (const auto& [defect, kind] : {std::pair{"reset", "hang"}, {"ecc", "fault"}}) {
    give_defect(defect, 3 * kMiB);
    const Finished done = run_on_mock("--test march --size 4MiB --duration 3s");
    EXPECT_EQ(done.device(0)["verdict"], "pass") << done.device(0)["summary"];
    EXPECT_THAT(kinds_in(done.device(1)), ::testing::ElementsAre(kind));
    EXPECT_EQ(done.device(1)["restarts"], 0);
  }
}

TEST_P(TwoMockCards, KeepTheUsersNumbersThoughEachWorkerSeesOne) {
  machine.set("MOCK_KFD_DEFECT_CARD", "1");
  give_defect("stuck-bit", 3 * kMiB);
  machine.set("HIP_VISIBLE_DEVICES", "1,0");
  const Finished done = run_on_mock("--test march --size 4MiB");
  EXPECT_EQ(done.device(0)["verdict"], "fail");
  EXPECT_EQ(done.device(1)["verdict"], "pass");
}

TEST_P(TwoMockCards, HaveTheirLinkTestedByEitherPath) {
  for (const auto& [large_bar, path] : {std::pair{"0", "through-host"}, {"1", "direct"}}) {
    machine.set("MOCK_KFD_LARGE_BAR", large_bar);
    const Finished done = run_on_mock("links --set time=1ms --set size=256KiB");
    EXPECT_EQ(done.exit_code, 0) << done.output;
    for (const size_t card : {0U, 1U}) EXPECT_EQ(done.device(card)["links"][1]["path"], path);
  }
}

TEST_P(TwoMockCards, AnEmptyListOfDevicesIsNamedAsWhatHidesThem) {
  machine.set("CUDA_VISIBLE_DEVICES", "");
  EXPECT_THAT(machine.shell(GetParam().launcher() + " '" BUILD_FOLDER "/vramwalk' list").output,
              HasSubstr("hip: CUDA_VISIBLE_DEVICES is set to ''"));
}

}  // namespace
}  // namespace vramwalk::test
