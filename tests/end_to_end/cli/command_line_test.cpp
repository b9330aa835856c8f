#include <fmt/core.h>

#include <filesystem>

#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class CommandLine : public OnMachine {
 protected:
  CommandLine() { machine.install("cuda", "memory=32MiB"); }

  void expect_refusal(const std::string& arguments, const char* cause) {
    SCOPED_TRACE(arguments);
    const Finished done = machine.vramwalk(arguments);
    EXPECT_EQ(done.exit_code, 2);
    EXPECT_EQ(done.output, "");
    EXPECT_THAT(done.errors, AllOf(StartsWith("vramwalk: "), HasSubstr(cause)));
    EXPECT_EQ(std::ranges::count(done.errors, '\n'), 1);
    EXPECT_FALSE(os::exists(machine.files().path("home/.local/state/vramwalk/runs"))) << "a run was started";
  }

  // With a terminal for both streams.
  std::string on_terminal(const std::string& arguments) {
    return machine.shell("script -qec \"'" BUILD_FOLDER "/vramwalk' " + arguments + "\" /dev/null").output;
  }
};

TEST_F(CommandLine, BadInputGetsOneLineBeforeAnyTest) {
  machine.files().write("broken.toml", "[[test]]\nprobe = march\n");
  machine.files().write("file", "");
  expect_refusal("", "name a command");
  expect_refusal("rnu", "did you mean 'run'?");
  expect_refusal("run --bogus", "--bogus");
  expect_refusal("run quik", "unknown suite 'quik'; did you mean 'quick'?");
  expect_refusal("run missing.toml", "No such file");
  expect_refusal("run /dev/zero", "limit of 1 MiB");
  expect_refusal("run broken.toml", "broken.toml:2: not valid TOML");
  expect_refusal("run --device gpu", "unknown device 'gpu'");
  expect_refusal("run --device cuda:7", "this machine has cuda:0");
  expect_refusal("run --device 0000:09:00.0", "this machine has cuda:0");
  expect_refusal("run --test marsh", "did you mean 'march'?");
  expect_refusal("run --size 0", "--size: '0' is zero");
  expect_refusal("run --size 3,5G", "comma");
  expect_refusal("run --size 1GiB", "above the 32 MiB that cuda:0 has");
  expect_refusal("run --range 0-1GiB", "above the 32 MiB");
  expect_refusal("run --size 1MiB --range 0-2MiB", "beyond the 1 MiB of --size");
  expect_refusal("run --duration 10", "has no unit");
  expect_refusal("run --seed -1", "--seed");
  expect_refusal("run --out file/run", "cannot write to 'file/run'");
  expect_refusal("run \"$(printf 'a\\nb')\"", "a\\x0ab");
  expect_refusal("run --env 1A=2", "is not NAME=A,B");
  expect_refusal("run --env A=1 --env A=2", "given twice");
  expect_refusal("run --env A=$(seq -s, 9) --env B=$(seq -s, 8)", "limit of 64");
  expect_refusal("run boundary --set ta=1GiB", "takes 'ta'");
  expect_refusal("run boundary --set at=3", "--set: at: '3' has no unit");
  expect_refusal("explain file", "is empty");
  expect_refusal("repro /bin/sh", "is a binary file");
  expect_refusal("explain .", "Is a directory");
  expect_refusal("report nowhere", "name a run's folder");
}

// That is how the `>` of Windows PowerShell saves them.
TEST_F(CommandLine, SuitesAndResultsAreReadFromUtf16) {
  const auto save = [&](const char* from, const char* to) {
    machine.shell(fmt::format(R"((printf '\377\376'; sed 's/$/\r/' {} | iconv -f utf-8 -t utf-16le) >{})", from, to));
  };
  machine.files().write("plain.toml", "name = 'ü 🙂'\n[[test]]\nprobe = 'march'\n");
  save("plain.toml", "wide.toml");
  EXPECT_EQ(machine.vramwalk("run --json --out run wide.toml").json["suite"], "ü 🙂");
  save("run/result.json", "wide.json");
  EXPECT_EQ(machine.vramwalk("fleet wide.json").exit_code, 0);
  EXPECT_EQ(machine.vramwalk("compare run wide.json").exit_code, machine.vramwalk("compare run run").exit_code);
}

TEST_F(CommandLine, AnEndlessLogIsRefused) { expect_refusal("explain /dev/zero", "binary"); }

TEST_F(CommandLine, BadInputIsOneJsonDocumentToo) {
  const Finished done = machine.vramwalk("run --size 0 --json");
  EXPECT_EQ(done.exit_code, 2);
  EXPECT_THAT(done.json["error"], HasSubstr("--size"));
}

TEST_F(CommandLine, ARunIsStoredWholeAndNeverOverwritten) {
  machine.install("cuda", "memory=32MiB,stuck=9MiB:5:1,slow=16MiB-24MiB:0.2");
  const Finished done = machine.vramwalk("run --json --out run");
  EXPECT_EQ(machine.files().read("run/result.json"), done.output);
  expect_refusal("run --out run", "already holds a run");

  std::filesystem::remove(machine.files().path("run/result.json"));
  const Finished report = machine.vramwalk("report run --format json");
  EXPECT_EQ(report.output, done.output);
  EXPECT_EQ(report.exit_code, 1);
}

TEST_F(CommandLine, EachRunGetsAFolderUnderTheStateDirectory) {
  machine.set("XDG_STATE_HOME", machine.files().path("state"));
  for (int run = 0; run < 3; ++run) machine.vramwalk("run --size 1MiB");
  EXPECT_EQ(os::entries_of(machine.files().path("state/vramwalk/runs")).size(), 3);
}

TEST_F(CommandLine, APrintedSuiteRunsAsAFile) {
  EXPECT_THAT(machine.vramwalk("suites").output, AllOf(HasSubstr("quick"), HasSubstr("map")));
  EXPECT_EQ(machine.vramwalk("suites map --json").json["suites"][0]["tests"], Json::array({"speed-map"}));
  machine.files().write("mine.toml", machine.vramwalk("suites quick").output);
  EXPECT_EQ(machine.vramwalk("run mine.toml").exit_code, 0);
}

TEST_F(CommandLine, APipeGetsPlainLines) {
  machine.install("cuda", "name=\x1b[31mred,memory=32MiB,stuck=16MiB:5:1");
  const Finished done = machine.vramwalk("run");
  EXPECT_THAT(done.output, StartsWith("FAIL: Simulated \\x1b[31mred has one bad memory cell.\n"));
  EXPECT_THAT(done.output, HasSubstr("[" + std::string(32, '=') + "X" + std::string(27, '=') + "....]"));
  EXPECT_THAT(done.output, HasSubstr("tested 30 MiB of 32 MiB (93.7%)"));
  EXPECT_THAT(done.output + done.errors, AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\r"))));
}

TEST_F(CommandLine, ATerminalGetsABarAndColourUnlessRefused) {
  EXPECT_THAT(on_terminal("run --duration 2s"),
              AllOf(HasSubstr("[#"), HasSubstr("GB/s"), HasSubstr("s left"), HasSubstr("\x1b[32mPASS")));
  machine.set("NO_COLOR", "1");
  EXPECT_THAT(on_terminal("run"), AllOf(HasSubstr("PASS: "), Not(HasSubstr("\x1b[32m")), Not(HasSubstr("\x1b[0m"))));
}

TEST_F(CommandLine, TheSchemaRefusesABrokenResult) {
  Json result = machine.vramwalk("run --json --size 1MiB").json;
  result["devices"][0]["findings"].push_back(
      {{"kind", "slow"}, {"begin", 0}, {"end", 4}, {"test", "x"}, {"message", "x"}});
  EXPECT_THAT(schema_violations(result, "result"), HasSubstr("gbps"));
}

TEST_F(CommandLine, GpuCheckWritesOneAnonymousFile) {
  machine.install("cuda", "kernels=ptx,memory=6MiB,cache=64KiB");
  // A modelled tenth of a second would take minutes.
  machine.set("BENCHMARK_MIN_TIME", "0.0001");
  const Finished done =
      machine.shell("'" SOURCE_FOLDER "/scripts/gpu-check' --binary '" BUILD_FOLDER "/vramwalk' --out out --burn-in 1");
  EXPECT_EQ(done.exit_code, 0) << done.output << done.errors;
  const auto files = os::entries_of(machine.files().path("out"));
  ASSERT_EQ(files.size(), 1);
  const std::string text = machine.files().read(files[0].string());
  EXPECT_THAT(text, AllOf(Not(HasSubstr("GPU-a1")), Not(HasSubstr("/tmp"))));
  const Json check = Json::parse(text);
  EXPECT_EQ(schema_violations(check["list"], "list"), "");
  // A build without nvcc has only PTX, and so no second run.
  const Json& from_ptx = check["runs"].at(check["runs"].contains("quick-ptx") ? "quick-ptx" : "quick");
  EXPECT_EQ(from_ptx["devices"][0]["image"], "ptx");
  EXPECT_EQ(check["runs"]["rates"]["devices"][0]["rates"].size(), 7);
  EXPECT_EQ(check["runs"]["walk"]["devices"][0]["grid"].size(), 3 * 11);
  EXPECT_EQ(check["runs"]["curves"]["devices"][0]["levels"].back()["bytes"], 64 * kKiB);
  EXPECT_EQ(check["runs"]["chip"]["devices"][0]["units_tested"], 1);
  EXPECT_EQ(check["runs"]["links"]["devices"][0]["links"][0]["peer"], "host");
  EXPECT_THAT(done.output, ::testing::ContainsRegex("against the limit +0\\.[0-9]+ +goal 0.95"));
  EXPECT_THAT(check["runs"]["burn-in"]["devices"][0]["tests"].dump(),
              AllOf(HasSubstr("compute"), Not(HasSubstr("bursts"))));
  EXPECT_THAT(check["benchmarks"].dump(), HasSubstr("sweep/fill/tiled-loads-8"));
  EXPECT_THAT(done.output, ::testing::ContainsRegex("check against read +[01]\\.[0-9]+ +goal 0.98"));
  for (const Json& run : check["runs"]) EXPECT_EQ(schema_violations(run, "result"), "");
}

TEST_F(CommandLine, GpuCheckLeavesAFileWhenItIsCutOff) {
  machine.install("cuda", "memory=8MiB,cache=128KiB");
  const Finished done =
      machine.shell("'" SOURCE_FOLDER "/scripts/gpu-check' --binary '" BUILD_FOLDER "/vramwalk' --out out --limit 8");
  EXPECT_EQ(done.exit_code, 3) << done.output << done.errors;
  EXPECT_THAT(done.errors, HasSubstr("no time is left for"));
  const auto files = os::entries_of(machine.files().path("out"));
  ASSERT_EQ(files.size(), 1);
  EXPECT_TRUE(Json::parse(machine.files().read(files[0].string()))["runs"].contains("quick"));
}

}  // namespace
}  // namespace vramwalk::test
