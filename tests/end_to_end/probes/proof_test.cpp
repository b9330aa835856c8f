// The report as proof for a seller, and as a guide for a repair.
#include <fmt/core.h>

#include "base/text.h"
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class Proof : public OnMachine {
 protected:
  Finished run(const std::string& card, const std::string& arguments) {
    machine.install("cuda", "memory=8MiB,cache=128KiB," + card);
    return machine.vramwalk("run " + arguments);
  }

  // With the details, and without the breaks of its lines.
  std::string report(const std::string& arguments) {
    return unwrapped(machine.vramwalk("report --verbose " + arguments).output);
  }

  std::vector<std::string> csv_rows(const std::string& folder) {
    const std::string csv = machine.vramwalk("report --format csv " + folder).output;
    return transformed(split(trimmed(csv), '\n'), [](std::string_view row) { return std::string(row); });
  }
};

TEST_F(Proof, TextAndPageNameTheCardItsClocksAndWhatCouldNotBeRead) {
  run("name=GeForce,consumer,trouble=lanes", "--out run --note 'Order <17>'");
  for (const char* format : {"text", "html"}) {
    EXPECT_THAT(report(fmt::format("run --note later --format {}", format)),
                AllOf(HasSubstr("made by Gigabyte (1458:403b), 256-bit memory bus, VBIOS 96.00.00.01"),
                      HasSubstr("memory 3000 MHz (default maximum 3125 MHz)"),
                      HasSubstr("PCIe 5 x4; the card can do PCIe 5 x16"), HasSubstr("of its peak"),
                      ContainsRegex("Could not be read.{1,9}memory temperature"), Not(HasSubstr("no ECC")),
                      Not(HasSubstr("ECC errors unknown")), ContainsRegex("Order (<17>|&lt;17&gt;); later"),
                      HasSubstr("the memory at the clock of games")))
        << format;
  }
  EXPECT_THAT(report("run --format html"),
              ContainsRegex("<td>march</td><td>passed</td><td>1</td><td>[0-9.]+ m?s</td>"));
  EXPECT_EQ(machine.vramwalk("report run --json").json["note"], "Order <17>");
}

TEST_F(Proof, AnOverclockedCardIsToldToStepBack) {
  machine.files().write("overclock", "400");
  const Finished done = run("overclock=overclock:999:300,flaky=1MiB-2MiB:7:0.001", "--out run --json");
  EXPECT_THAT(done.findings().at(0)["action"].get<std::string>(),
              AllOf(HasSubstr("Step back"), Not(HasSubstr("return"))));
  EXPECT_THAT(report("run"), HasSubstr("memory 3525 MHz (overclocked; default maximum 3125 MHz)"));
}

TEST_F(Proof, AnOverclockDoesNotExcuseMissingMemory) {
  machine.files().write("overclock", "100");
  const Finished done = run("memory=16MiB,overclock=overclock:999:0,alias=8MiB-14MiB:0", "--json");
  EXPECT_THAT(done.findings().dump(), HasSubstr("Return the card"));
}

TEST_F(Proof, ARangeThatIsSlowByDesignIsNotDressedAsAFault) {
  EXPECT_EQ(run("name=GTX 970,memory=64MiB,slow=48MiB-56MiB:0.143", "map --out run").exit_code, 0);
  for (const char* format : {"text", "html"}) {
    EXPECT_THAT(report(fmt::format("run --format {}", format)),
                AllOf(HasSubstr("Slow by design:"), Not(HasSubstr("irst seen")), Not(HasSubstr("see it again"))));
  }
}

TEST_F(Proof, ErrorsAreCountedByBitAndDirection) {
  const Finished done = run("stuck=1MiB:3:1,stuck=2MiB:9:0", "--test march --out run --json");
  const Json& high = done.findings().at(0);
  const Json& low = done.findings().at(1);
  EXPECT_EQ(high["read_as_1"], high["bit_errors"]);
  EXPECT_EQ(high["read_as_0"], Json::array({0}));
  EXPECT_EQ(low["read_as_0"], low["bit_errors"]);
  const u64 errors = high["errors"].get<u64>() + low["errors"].get<u64>();
  EXPECT_THAT(report("run"),
              AllOf(ContainsRegex(fmt::format(" 3 +{0} +{0} +0 ", high["errors"].get<u64>())),
                    HasSubstr(fmt::format("Error rate: {} wrong reads in", errors)), Not(HasSubstr("sampled"))));
}

TEST_F(Proof, ABadChannelIsOneOfItsStripesAndHasAsManySamplesAsAsked) {
  const std::string card = "channel=0-8MiB:12:0x20:0.5,name=a \"b\"";
  run(card, "--test march --out few");
  run(card, "--test march --out many --samples 3000");
  EXPECT_THAT(report("few"), AllOf(HasSubstr("1 of 12 stripes"), HasSubstr("only the errors that were sampled")));
  const size_t few = csv_rows("few").size();
  EXPECT_THAT(few, AllOf(::testing::Gt(1), ::testing::Lt(300)));
  const std::vector<std::string> rows = csv_rows("many");
  EXPECT_THAT(rows.size(), AllOf(::testing::Gt(3000), ::testing::Lt(3300)));
  for (const std::string& row : std::span(rows).subspan(1)) {
    const auto cells = split(row, ',');
    ASSERT_EQ(cells.size(), split(rows[0], ',').size()) << row;
    ASSERT_EQ(cells[1], R"("Simulated a ""b""")");
    ASSERT_EQ(whole_number(cells[3]).value_or(0) / 256 % 12, 1) << row;
  }
}

TEST_F(Proof, CellsStayTextInASpreadsheet) {
  machine.files().write("suite.toml", "test = [{probe = 'march', name = '=1+1'}]");
  run("stuck=1MiB:3:1", "suite.toml --out run");
  EXPECT_THAT(csv_rows("run").at(1),
              ContainsRegex(R"(,"'=1\+1",1048576,0x100000,0x[0-9a-f]{8},.*,"bit 3",0 read as 1,stuck,)"));
}

TEST_F(Proof, LimitsAreRefused) {
  for (const std::string& arguments : {std::string("--samples 100001"), "--note " + std::string(5000, 'x')}) {
    const Finished done = run("", arguments);
    EXPECT_EQ(done.exit_code, 2);
    EXPECT_THAT(done.errors, HasSubstr("above the limit"));
  }
}

TEST_F(Proof, CompareSaysWhetherARepairWorked) {
  machine.files().write("overclock", "400");
  run("stuck=1MiB:3:1,overclock=overclock:999:0", "--out broken");
  run("stuck=1MiB:3:1", "--out botched");
  run("", "--out mended");
  run("", "--out elsewhere --test speed-map");
  EXPECT_THAT(machine.vramwalk("compare botched mended").output,
              HasSubstr("Simulated card failed before, passes now."));
  EXPECT_EQ(machine.vramwalk("compare botched botched --json").device()["repair"], "still-fails");
  EXPECT_THAT(
      machine.vramwalk("compare broken mended").output,
      AllOf(HasSubstr("passes now, at a lower memory clock"), HasSubstr("memory clock: from 3525 MHz to 3125 MHz")));
  EXPECT_THAT(machine.vramwalk("compare botched elsewhere --force").output,
              HasSubstr("the test that failed was not run again"));
}

TEST_F(Proof, APassThatCouldNotHaveMetTheFailureShowsNoRepair) {
  const auto expect_unproved = [&](const std::string& name, const char* why) {
    const Finished done = machine.vramwalk(fmt::format("compare --json {0}-before {0}-after", name));
    EXPECT_EQ(done.device()["repair"], "unproved");
    EXPECT_THAT(done.json["summary"].get<std::string>(), HasSubstr(why));
  };
  run("memory=32MiB,stuck=29MiB:5:1", "--out range-before");
  run("memory=32MiB,stuck=29MiB:5:1", "--out range-after --size 28MiB");
  expect_unproved("range", "the range that failed was not tested again");

  const std::string hot = "heat=40:90:3s,hot=80,flaky=1MiB-2MiB:7:0.001";
  run(hot, "watch --duration 3.5s --out time-before");
  run("", "watch --duration 2s --out time-after");
  expect_unproved("time", "too short");

  run("stuck=1MiB:3:1;memory=8MiB,cache=128KiB", "--device cuda:0 --out card-before");
  machine.vramwalk("run --device cuda:1 --out card-after");
  expect_unproved("card", "another card");
}

}  // namespace
}  // namespace vramwalk::test
