#include <fmt/core.h>

#include "base/text.h"
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;

void expect_one_word(const Finished& done, u64 offset, u32 bit, const char* signature) {
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.problems(), "[]");
  ASSERT_EQ(done.findings().size(), 1) << done.findings();
  const Json& finding = done.findings()[0];
  EXPECT_EQ(finding["kind"], "corruption");
  EXPECT_EQ(range_of(finding), (Range{offset, offset + 4}));
  EXPECT_EQ(finding["bits"], Json::array({bit}));
  EXPECT_EQ(finding["signature"], signature);
}

using WrongData = OnOneBackend;
using WrongDataOnEach = OnEachBackend;
ON_EACH_BACKEND(WrongDataOnEach);

TEST_F(WrongData, AStuckBitIsFoundAnywhereAtEitherValue) {
  const u64 end = 30 * kMiB;
  u32 bit = 0;
  for (const u64 offset : {u64{0}, kMiB - 4, (8 * kMiB) - 4, (17 * kMiB) + 36, end - kMiB, end - 4}) {
    for (const int value : {0, 1}) {
      bit = (bit + 31) % 32;
      SCOPED_TRACE(fmt::format("offset {}, value {}", offset, value));
      expect_one_word(run(fmt::format("memory=32MiB,stuck={}:{}:{}", offset, bit, value)), offset, bit, "stuck");
    }
  }
}

TEST_F(WrongData, ASizeBelowTheCacheStillReachesDram) {
  for (const int value : {0, 1}) {
    const std::string card = fmt::format("memory=64MiB,stuck=100KiB+8:7:{}", value);
    expect_one_word(run(card, "--size 512KiB"), (100 * kKiB) + 8, 7, "stuck");
    expect_one_word(run(card, "--range 100KiB-104KiB"), (100 * kKiB) + 8, 7, "stuck");
  }
}

TEST_P(WrongDataOnEach, OffsetsAreRightPast4And64GiB) {
  expect_one_word(run("memory=5GiB,sparse,stuck=4GiB+20MiB+36:5:1", "--range 4088MiB-4128MiB"), (4116 * kMiB) + 36, 5,
                  "stuck");
  machine.files().write("march.toml", "[[test]]\nprobe = 'march'\n");
  expect_one_word(run("memory=80GiB,sparse,stuck=64GiB+4:30:0", "march.toml --range 65528MiB-65544MiB"),
                  (64 * kGiB) + 4, 30, "stuck");
}

TEST_F(WrongData, ABitThatCannotRiseIsStuck) {
  expect_one_word(run("memory=32MiB,norise=9MiB+4:2"), (9 * kMiB) + 4, 2, "stuck");
}

TEST_F(WrongData, CouplingIsFoundInBothDirectionsAndAcrossTheEnds) {
  for (const auto& [from, victim] :
       {std::pair{5 * kMiB, 20 * kMiB}, {20 * kMiB, 5 * kMiB}, {(30 * kMiB) - 8, u64{64}}, {64, (30 * kMiB) - 8}}) {
    expect_one_word(run(fmt::format("memory=32MiB,couple={}:9:{}", from, victim)), victim, 9, "disturbed");
  }
}

TEST_F(WrongData, FlakyReadsMakeOneTransientRange) {
  const Finished done = run("memory=32MiB,flaky=9MiB-10MiB:5:0.001");
  EXPECT_EQ(done.exit_code, 1);
  ASSERT_EQ(done.findings().size(), 1) << done.findings();
  EXPECT_EQ(done.findings()[0]["signature"], "transient");
  EXPECT_EQ(done.findings()[0]["bits"], Json::array({5}));
  const Range found = range_of(done.findings()[0]);
  EXPECT_EQ(found, found.clipped_to({9 * kMiB, 10 * kMiB}));
  EXPECT_GT(found.size(), 1000 * kKiB);
}

TEST_F(WrongData, AnAliasNamesBothRanges) {
  const Finished done = run("memory=64MiB,alias=40MiB-48MiB:8MiB");
  EXPECT_EQ(done.exit_code, 1);
  ASSERT_EQ(done.findings().size(), 2) << done.findings();
  const Range low{8 * kMiB, 16 * kMiB};
  const Range high{40 * kMiB, 48 * kMiB};
  EXPECT_EQ(range_of(done.findings()[0]), low);
  EXPECT_EQ(range_of(done.findings()[0]["alias_of"]), high);
  EXPECT_EQ(range_of(done.findings()[1]), high);
  EXPECT_EQ(range_of(done.findings()[1]["alias_of"]), low);
  EXPECT_EQ(done.device()["real_capacity_bytes"], 56 * kMiB);
}

TEST_F(WrongData, ABadChannelShowsItsBitsAndItsPeriod) {
  const std::string clues = run("memory=32MiB,channel=0-16MiB:6:0xff0000:0.0002").device()["clues"].dump();
  EXPECT_THAT(clues, HasSubstr("bits 16-23"));
  EXPECT_THAT(clues, HasSubstr("every 1536 bytes, in bytes 256 to 511"));
  EXPECT_EQ(run("memory=32MiB,stuck=9MiB:5:1").device()["clues"], Json::array());
  EXPECT_EQ(run("memory=32MiB,stuck=2MiB-28MiB:5:1").device()["clues"].size(), 1) << "a shared bit, but no period";
}

TEST_F(WrongData, EveryWordWrongCostsLittle) {
  const Finished done = run("memory=128MiB,zeros=0-128MiB");
  EXPECT_EQ(done.exit_code, 1);
  ASSERT_EQ(done.findings().size(), 1);
  EXPECT_GT(done.findings()[0]["errors"], 150'000'000);
  EXPECT_THAT(done.device()["clues"].dump(), HasSubstr("driver"));
  EXPECT_LT(done.output.size(), kMiB);
}

TEST_F(WrongData, ThousandsOfRangesStayWithinTheLimits) {
  const Finished done = run("memory=512MiB,channel=0-512MiB:31:0xffffffff:0.00002,stuck=9MiB:5:1");
  EXPECT_LE(done.findings().size(), 256);
  EXPECT_LT(done.output.size(), kMiB);
}

TEST_P(WrongDataOnEach, ItsRerunCommandGivesTheSameWords) {
  machine.files().write("it's mine.toml", "test = [{probe='pattern', data='solid'}, {probe='march'}]");
  const Json first =
      run("memory=32MiB,couple=4MiB:9:20MiB", "\"it's mine.toml\" --test march --size 24MiB").findings().at(0);
  const std::string rerun = "PATH='" BUILD_FOLDER "' " + first["rerun"].get<std::string>() + " --json";
  EXPECT_EQ(machine.shell(rerun).findings().at(0)["samples"], first["samples"]);
  // A worker may do further rounds before it is stopped, so the counts are those of the same command for one round.
  const Finished again = machine.shell(replaced(rerun, " --duration 30s --fail-fast", ""));
  Json second = again.findings().at(0);
  second["first_seconds"] = first["first_seconds"];
  EXPECT_EQ(second, first);
  EXPECT_EQ(again.device()["tests"].size(), 2);
}

TEST_F(WrongData, ItsRerunCommandRepeatsATestThatTheSuiteRunsOnce) {
  machine.files().write("once.toml", "test = [{probe='march', repeat=false}, {probe='speed-map'}]");
  const std::string card = "memory=32MiB,couple=4MiB:9:20MiB";
  const std::string rerun = run(card, "once.toml").findings().at(0)["rerun"];
  EXPECT_THAT(rerun, HasSubstr(" --set repeat=true"));
  EXPECT_EQ(machine.vramwalk(rerun.substr(rerun.find(' '))).exit_code, 1);
  // Alone, it repeats anyway.
  EXPECT_THAT(run(card, "once.toml --test march").findings().at(0)["rerun"], ::testing::Not(HasSubstr("--set")));
}

TEST_P(WrongDataOnEach, CountsAreExactWhenEveryWordIsWrong) {
  machine.files().write("both.toml", "[[test]]\nprobe = 'march'\nelements = 'up(w0); up(r0,w1); down(r1)'\n");
  // Each word is wrong in exactly one of the two polarities. The self-check's windows lie outside.
  const Finished done = run("memory=32MiB,stuck=2MiB-28MiB:21:1", "both.toml");
  ASSERT_EQ(done.findings().size(), 1);
  EXPECT_EQ(range_of(done.findings()[0]), (Range{2 * kMiB, 28 * kMiB}));
  EXPECT_EQ(done.findings()[0]["errors"], 26 * kMiB / 4);
  EXPECT_EQ(done.findings()[0]["bit_errors"], Json::array({26 * kMiB / 4}));
}

TEST_F(WrongData, NeighbouringDefectsStayApart) {
  const Finished done = run("memory=32MiB,stuck=9MiB:1:1,stuck=9MiB+64:1:0,stuck=20MiB:31:0");
  ASSERT_EQ(done.findings().size(), 3);
  EXPECT_EQ(done.findings()[1]["begin"], (9 * kMiB) + 64);
}

TEST_F(WrongData, TheMapChecksWhatItReads) {
  // The map writes one polarity, so only about half of these words are wrong.
  const Finished done = run("memory=32MiB,stuck=9MiB-9217KiB:4:1", "map");
  EXPECT_EQ(done.exit_code, 1);
  for (const Json& finding : done.findings()) {
    EXPECT_TRUE((Range{9 * kMiB, 9217 * kKiB}).contains(finding["begin"])) << finding;
    EXPECT_EQ(finding["bits"], Json::array({4}));
  }
}

TEST_F(WrongData, ADefectUnderTheCountersNeverPassesOrBlamesTheArena) {
  // The counters lie just above the card's memory: totals first, cells from 4 KiB on.
  const Finished cells = run("memory=32MiB,stuck=32MiB+8KiB:3:1");
  EXPECT_EQ(cells.exit_code, 1);
  ASSERT_EQ(cells.findings().size(), 1);
  EXPECT_EQ(cells.findings()[0]["kind"], "counter-corruption");

  const Finished totals = run("memory=32MiB,stuck=32MiB+4:0:1");
  EXPECT_EQ(totals.exit_code, 1);
  EXPECT_THAT(kinds_in(totals.device()), ::testing::ElementsAre("counter-corruption"));

  const Finished hiding = run("memory=32MiB,stuck=32MiB+4:0:0,stuck=9MiB:5:1");
  EXPECT_NE(hiding.exit_code, 0);
}

TEST_F(WrongData, FailWinsOverIncomplete) {
  const Finished done = run("memory=128MiB,busy=96MiB,stuck=100MiB:5:1");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.findings()[0]["begin"], 4 * kMiB);
  EXPECT_THAT(done.problems(), HasSubstr("--min-coverage"));
}

}  // namespace
}  // namespace vramwalk::test
