// Output that cannot be written, runs that are stopped, and files that are made to hurt.
#include <fmt/core.h>

#include <csignal>

#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Results : public OnMachine {
 protected:
  Results() { machine.install("cuda", "memory=8MiB,cache=128KiB"); }

  void expect_refusal(const std::string& command, const char* why) {
    const Finished done = machine.vramwalk(command);
    EXPECT_EQ(done.exit_code, 2) << command;
    EXPECT_THAT(done.errors, HasSubstr(why));
  }

  static std::string repeated(const std::string& text, size_t count) {
    std::string all;
    for (size_t done = 0; done < count; ++done) all += text;
    return all;
  }
};

TEST_F(Results, AClosedStreamDoesNotDamageTheJournal) {
  EXPECT_EQ(machine.vramwalk("run --out a 2>&-").exit_code, 0);
  EXPECT_EQ(machine.vramwalk("run --out b >&-").exit_code, 3);
  EXPECT_EQ(machine.vramwalk("run --out c <&- >&- 2>&-").exit_code, 3);
  for (const std::string folder : {"a", "b", "c"}) {
    EXPECT_EQ(machine.vramwalk("report " + folder).exit_code, 0) << folder;
    EXPECT_EQ(machine.shell("grep -v '^{' " + folder + "/journal.jsonl").output, "");
  }
}

TEST_F(Results, OutputThatIsLostIsNeverExitCode0) {
  machine.vramwalk("run --out run");
  machine.files().write("log", "all is well");
  for (const std::string command : {"report run --format junit", "run --json", "suites", "suites quick", "explain log",
                                    "repro log", "list", "fleet run", "compare run run", "--help", "--version"}) {
    const Finished done = machine.vramwalk(command + " >/dev/full");
    EXPECT_EQ(done.exit_code, 3) << command;
    EXPECT_THAT(done.errors, HasSubstr("cannot write to standard output"));
  }
  EXPECT_EQ(machine.shell("'" BUILD_FOLDER "/vramwalk-bench' --benchmark_list_tests >/dev/full").exit_code, 3);
  machine.install("cuda", "memory=8MiB,cache=128KiB,stuck=1MiB:1:1");
  EXPECT_EQ(machine.vramwalk("run >/dev/full").exit_code, 1);
}

TEST_F(Results, TheCountersAreReadWhenARunIsStopped) {
  machine.install("cuda", "");
  machine.install("hip6", "memory=8MiB,cache=128KiB");
  machine.put_amd_attribute("ras/umc_err_count", "ue: 0\nce: 0\n");
  const pid_t process = machine.start("run --json --out run --duration 1h");
  machine.await_journal("test-finished");
  machine.put_amd_attribute("ras/umc_err_count", "ue: 1\nce: 0\n");
  ::kill(process, SIGTERM);
  const Finished done = machine.finish(process);
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(kinds_in(done.device()), ::testing::ElementsAre("uncorrectable"));
}

TEST_F(Results, TheCountersAreReadBeforeTheFirstLaunch) {
  machine.vramwalk("run --out run");
  const std::string journal = machine.files().read("run/journal.jsonl");
  EXPECT_LT(journal.find("health-read"), journal.find("arena-taken"));
}

TEST_F(Results, ControlCharactersAreEscapedInJsonAndToml) {
  machine.files().write("odd.toml", "name = \"a\xc2\x9b[2J\"\ntest = [{probe = 'march'}]");
  for (const char* command : {"suites odd.toml", "suites odd.toml --json", "run odd.toml --json --out run"})
    EXPECT_THAT(machine.vramwalk(command).output, AllOf(HasSubstr("a\\u009b[2J"), Not(HasSubstr("\x9b")))) << command;
  EXPECT_THAT(machine.files().read("run/journal.jsonl"), Not(HasSubstr("\x9b")));
}

TEST_F(Results, FilesBeyondALimitAreRefused) {
  machine.files().write("deep.toml", repeated("a.", 200000) + "a = 1");
  expect_refusal("suites deep.toml", "more dots than the limit of 10000");
  machine.files().write("deep.toml", repeated("a.", 10000) + "a = 1");
  expect_refusal("suites deep.toml", "'a'");

  machine.files().write("deep.json", std::string(30 * kMiB, '['));
  expect_refusal("compare deep.json deep.json", "nested deeper than the limit of 64");
  expect_refusal("fleet deep.json", "nested deeper than the limit of 64");
  machine.files().write("wide.json", "[" + repeated("0,", 2000000) + "0]");
  expect_refusal("compare wide.json wide.json", "more values than the limit of 1000000");
  expect_refusal("compare /dev/zero /dev/zero", "above the limit of 64 MiB");
}

// Each line is within the limits. Together they would take gigabytes.
TEST_F(Results, NoJournalTakesMoreThanAGibibyte) {
  const std::string trial = R"({"at": 0, "event": "trial-planned", "device": "a", "tests": [)" +
                            repeated(R"("",)", 900000) +
                            R"(""]})"
                            "\n";
  machine.files().write("run/journal.jsonl", R"({"at": 0, "event": "run-started"})"
                                             "\n" +
                                                 repeated(trial, 12));
  const Finished done = machine.vramwalk("report run --json");
  EXPECT_EQ(done.exit_code, 2);
  EXPECT_THAT(done.json["error"], HasSubstr("more memory than the limit of"));
}

}  // namespace
}  // namespace vramwalk::test
