// The tests of the chip, and the blame for a multiprocessor in other suites, through the shipped PTX.
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Chip : public OnMachine {
 protected:
  void install(const std::string& card) {
    machine.install("cuda", "kernels=ptx,units=4,memory=10MiB,cache=128KiB," + card);
  }

  Finished run(const std::string& card, const std::string& arguments = "chip --set length=10ms") {
    install(card);
    return machine.vramwalk("run --json --seed 1 " + arguments);
  }

  static std::vector<std::string> measured(const Finished& done) {
    return transformed(done.device()["measurements"], [](const Json& each) { return each["name"].get<std::string>(); });
  }

  // The card has this one finding.
  static void expect_blamed(const Finished& done, int unit, const std::string& part, int bit) {
    EXPECT_EQ(done.exit_code, 1);
    ASSERT_EQ(done.findings().size(), 1) << done.findings();
    const Json& finding = done.findings()[0];
    EXPECT_EQ(finding["subject"], "multiprocessor");
    EXPECT_EQ(finding["unit"], unit);
    EXPECT_EQ(finding["part"], part);
    EXPECT_EQ(finding["bits"], Json::array({bit}));
  }
};

TEST_F(Chip, PassesAHealthyCardAndMeasuresEachType) {
  const Finished done = run("target=sm_89");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device()["units"], 4);
  EXPECT_EQ(done.device()["units_tested"], 4);
  EXPECT_THAT(done.device()["notes"], ElementsAre(HasSubstr("The matrix test skipped fp32: ")));
  EXPECT_THAT(measured(done), ElementsAre("integer", "fp16", "fp32", "fp64", "matrix-fp16", "matrix-bf16",
                                          "matrix-tf32", "matrix-fp64", "matrix-fp8", "matrix-int8"));
}

TEST_F(Chip, TestsWhatAnOlderCardOrDriverHas) {
  const Finished maxwell = run("target=sm_52,driver=10000");
  EXPECT_EQ(maxwell.exit_code, 0) << maxwell.output;
  EXPECT_THAT(measured(maxwell), ElementsAre("integer", "fp32", "fp64"));
  EXPECT_THAT(maxwell.device()["tests"].dump(), HasSubstr("no such matrix instruction for sm_52"));
  EXPECT_THAT(measured(run("target=sm_75", "chip --test matrix --set length=10ms")),
              ElementsAre("matrix-fp16", "matrix-int8"));
  EXPECT_THAT(measured(run("target=sm_89,driver=11000", "chip --test matrix --set length=10ms")),
              AllOf(::testing::Contains("matrix-bf16"), Not(::testing::Contains("matrix-fp8"))));
}

TEST_F(Chip, ClaimsNoFp8WhereTheInstructionReachesNoSuchCircuit) {
  for (const auto& [target, has_fp8] :
       {std::pair{"sm_90", false}, {"sm_100", false}, {"sm_110", false}, {"sm_120", true}}) {
    const Finished done = run(std::string("units=1,target=") + target, "chip --test matrix --set length=1ms");
    EXPECT_EQ(done.exit_code, 0) << done.output;
    EXPECT_EQ(includes(measured(done), "matrix-fp8"), has_fp8) << target;
    EXPECT_THAT(done.device()["notes"], ElementsAre(HasSubstr(has_fp8 ? "skipped fp32: " : "skipped fp32, fp8: ")));
  }
}

TEST_F(Chip, IsIncompleteWhereAMultiprocessorNeverRan) {
  const Finished done = run("asleep=2", "chip --test fp32 --set length=10ms");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_EQ(done.device()["units_tested"], 3);
  EXPECT_THAT(done.problems(), HasSubstr("only 3 of its 4 multiprocessors"));
}

TEST_F(Chip, IsIncompleteOnADeviceWithoutItsKernels) {
  const Finished done = machine.vramwalk("run chip --device host --json");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_EQ(done.device()["units"], nullptr);
}

TEST_F(Chip, NamesTheBitOfADefectThatStrikesEveryInstruction) {
  // An even number of flips must not cancel.
  expect_blamed(run("unit=2:fp64:63:1"), 2, "fp64", 63);
}

TEST_F(Chip, TellsWhichOfTwoMultiprocessorsIsWrong) {
  expect_blamed(run("units=2,unit=0:fp32:3:1", "chip --test fp32 --set length=10ms"), 0, "fp32", 3);
}

TEST_F(Chip, MarchesTheLastWordOfTheLargestSharedMemory) {
  for (const char* value : {"0", "1"}) {
    expect_blamed(
        run(std::string("shared=100KiB,sram=3:102396:31:") + value, "chip --test shared-memory --set length=1ms"), 3,
        "shared-memory", 31);
  }
}

TEST_F(Chip, GivesBadMemoryToNoMultiprocessor) {
  const Finished done = run("stuck=0-10MiB:5:1");
  ASSERT_THAT(kinds_in(done.device()), ElementsAre("unlocated-corruption"));
  EXPECT_EQ(done.findings()[0]["subject"], "memory");
  EXPECT_EQ(done.findings()[0]["test"], "loads");
}

TEST_F(Chip, BlamesTheLinkThatDamagesItsResults) {
  const Finished done = run("link=host:1:0x10:0.02");
  EXPECT_EQ(done.exit_code, 1);
  for (const Json& finding : done.findings()) EXPECT_EQ(finding["peer"], "host") << finding;
}

TEST_F(Chip, IsDrawnInTheReports) {
  install("unit=1:fp32:4:0.01");
  const Finished done = machine.vramwalk("run chip --test fp32 --set length=10ms --out run");
  EXPECT_THAT(done.output, AllOf(HasSubstr("has one bad core (multiprocessor 1)."),
                                 HasSubstr("tested 4 of 4.\n  [=X==]"), says("the errors were in bit 4")));
  EXPECT_EQ(machine.vramwalk("report run").output, done.output);
  EXPECT_THAT(machine.files().read("run/report.html"), HasSubstr(R"(<i class="wrong"></i>1</span>)"));
}

TEST_F(Chip, HasRatesThatCompareAndFleetUse) {
  for (const auto& [folder, card] :
       {std::pair{"a", "clock=1"}, {"b", "clock=1"}, {"c", "clock=1"}, {"slow", "clock=0.5"}}) {
    install(card);
    // So short that the work in a launch does not depend on the speed of this machine.
    machine.vramwalk(std::string("run chip --test fp64 --set length=0.001ms --out runs/") + folder);
  }
  EXPECT_EQ(machine.vramwalk("compare runs/a runs/b").exit_code, 0);
  EXPECT_EQ(machine.vramwalk("compare runs/a runs/slow").exit_code, 1);
  EXPECT_THAT(machine.vramwalk("fleet runs").output, HasSubstr("fp64 at "));
}

TEST_F(Chip, ThatReadsWronglyIsBlamedInATestOfTheMemory) {
  const Finished done = run("unit=2:load:11:0.005", "quick");
  expect_blamed(done, 2, "loads", 11);
  EXPECT_EQ(done.device()["clues"].dump(), "[]");
}

TEST_F(Chip, ThatReadsWronglyHidesNoBadCell) {
  const Finished done = run("unit=2:load:11:0.005,stuck=5MiB:5:1", "quick --test march");
  ASSERT_THAT(kinds_in(done.device()), ElementsAre("corruption", "chip-corruption"));
  EXPECT_EQ(range_of(done.findings()[0]), (Range{5 * kMiB, (5 * kMiB) + 4}));
}

TEST_F(Chip, WhoseSharedMemorySpoilsTheCountsIsBlamedInATestOfTheMemory) {
  expect_blamed(run("sram=1:64:7:1", "quick"), 1, "shared-memory", 7);
}

TEST_F(Chip, IsNotBlamedForAWeakCellThatItAlwaysReads) {
  std::string elements = "any(w0)";
  for (int pass = 0; pass < 12; ++pass) elements += "; up(r0,w1); up(r1,w0)";
  const Finished done = run("flaky=5MiB:9:0.3", "quick --test march --set 'elements=" + elements + "'");
  ASSERT_THAT(kinds_in(done.device()), ElementsAre("corruption"));
  EXPECT_TRUE(done.findings()[0]["samples"][0].contains("unit"));
}

TEST_F(Chip, IsHeatedWithItsMatrixUnits) {
  expect_blamed(run("unit=3:mma:20:0.01", "burn-in --test compute --set time=100ms --size 2MiB"), 3, "matrix", 20);
}

TEST_F(Chip, IsCheckedAtPartLoad) {
  expect_blamed(run("target=sm_61,unit=3:fp32:20:0.01", "burn-in --test bursts --set time=100ms --size 2MiB"), 3,
                "fp32", 20);
}

TEST_F(Chip, IsNotBlamedForAWrongReadWhileItComputes) {
  for (const char* kernels : {"ptx", "right"}) {
    const Finished done = run(std::string("flaky=1MiB-1200KiB:9:0.00001,kernels=") + kernels,
                              "burn-in --test compute --set time=500ms --size 2MiB");
    EXPECT_EQ(done.exit_code, 1) << kernels;
    for (const Json& finding : done.findings()) EXPECT_EQ(finding["subject"], "memory") << finding;
  }
}

TEST_F(Chip, NamesNoSoundMultiprocessorWhereMostAreBad) {
  for (const auto& [defect, arguments] :
       {std::pair{"fp32:3:1", "chip --test fp32 --set length=10ms"}, {"load:3:0.01", "quick"}}) {
    const Finished done = run(std::string("units=3,unit=0:") + defect + ",unit=1:" + defect, arguments);
    EXPECT_THAT(transformed(done.findings(), [](const Json& finding) { return finding.value("unit", Json()); }),
                ::testing::UnorderedElementsAre(0, 1))
        << done.findings();
  }
}

}  // namespace
}  // namespace vramwalk::test
