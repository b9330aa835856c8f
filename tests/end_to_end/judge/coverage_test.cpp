// A verdict claims only what was done.
#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "base/text.h"
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kFailsWhenHot = "heat=40:90:1s,hot=80,flaky=10MiB-11MiB:3:0.01";

class Claims : public OnMachine {
 protected:
  Finished run(const std::string& card, const std::string& arguments) {
    machine.install("cuda", "memory=16MiB,cache=256KiB," + card);
    return machine.vramwalk("run --json " + arguments);
  }
};

TEST_F(Claims, APassEndsWithWhatItDidNotCover) {
  machine.install("cuda", "memory=16MiB,cache=256KiB");
  const std::string text = machine.vramwalk("run --out run").output;
  EXPECT_THAT(std::string(split(trimmed(text), '\n').back()),
              AllOf(StartsWith("Not covered: heat and time"),
                    EndsWith("2 MiB of the memory, the kernel's log (unreadable). Next: vramwalk run burn-in")));
  EXPECT_THAT(machine.files().read("run/report.html"), HasSubstr("Not covered:</b> heat and time"));
  EXPECT_EQ(run("stuck=1MiB:1:1", "").json["not_covered"], Json::array());
}

TEST_F(Claims, APauseIsNoTimeUnderTest) {
  machine.install("cuda", "memory=16MiB,cache=256KiB");
  for (const bool stops_worker : {true, false}) {
    std::filesystem::remove_all(machine.files().path("run"));
    const pid_t supervisor = machine.start("run --json --out run --duration 3s");
    machine.await_journal("test-finished");
    const pid_t stopped = stops_worker ? machine.workers().at(0) : supervisor;
    ::kill(stopped, SIGSTOP);
    std::this_thread::sleep_for(std::chrono::seconds(3));
    ::kill(stopped, SIGCONT);
    const Finished done = machine.finish(supervisor);
    EXPECT_EQ(done.exit_code, 0);
    const double under_test = done.device()["coverage"]["proved"]["seconds"];
    EXPECT_GE(under_test, 3);
    // Beside a stopped supervisor, the worker goes on until its pipe is full.
    EXPECT_GE(done.json["seconds"].get<double>() - under_test, stops_worker ? 2.5 : 0.5);
  }
}

TEST_F(Claims, ADurationHoldsForATestThatDoesNotRepeat) {
  EXPECT_EQ(run(kFailsWhenHot, "standard --test random --duration 1m --fail-fast").exit_code, 1);
  EXPECT_GE(run("", "standard --test random --duration 0.5s").device()["coverage"]["proved"]["seconds"], 0.5);
}

TEST_F(Claims, ARerunHeatsTheCardAgainWithinTheSameLimits) {
  const Finished first = run(kFailsWhenHot, "--duration 1m --fail-fast --max-temp 93 --hang-timeout 20s");
  const std::string rerun = first.findings().at(0)["rerun"];
  EXPECT_THAT(rerun, AllOf(HasSubstr("--max-temp 93C"), HasSubstr("--hang-timeout 20s")));
  EXPECT_EQ(machine.vramwalk(rerun.substr(rerun.find(' '))).exit_code, 1) << rerun;
}

TEST_F(Claims, ARerunFindsCellsThatHaveMovedOutOfTheRange) {
  const std::string rerun = run("stuck=1MiB:3:1", "--range 0-4MiB").findings().at(0)["rerun"];
  machine.install("cuda", "memory=16MiB,cache=256KiB,stuck=11MiB:3:1");
  EXPECT_EQ(machine.vramwalk(rerun.substr(rerun.find(' '))).exit_code, 1) << rerun;
}

TEST_F(Claims, ARangeTooSmallToTimeLeavesSlowRangesOpen) {
  EXPECT_THAT(run("", "--range 4MiB-4100KiB").json["not_covered"].dump(), HasSubstr("slow ranges"));
  EXPECT_THAT(run("slow=4MiB-6MiB:0.3", "--size 6MiB").json["not_covered"].dump(), HasSubstr("slow ranges"));
}

TEST_F(Claims, ARangeOfFakeMemoryIsFound) {
  for (const char* suite : {"quick", "map"}) {
    const Finished done = run("memory=32MiB,alias=16MiB-32MiB:0", fmt::format("{} --range 16MiB-30MiB", suite));
    EXPECT_EQ(done.findings().at(0)["signature"], "alias") << suite;
  }
}

TEST_F(Claims, EverySuiteChecksBothPolarities) {
  for (const char* test :
       {"probe = 'speed-map'", "probe = 'chase'", "probe = 'access'", "probe = 'load', kind = 'compute', time = '1ms'",
        "probe = 'march', elements = 'up(w0); up(r0)'"}) {
    machine.files().write("one.toml", fmt::format("test = [{{{}}}]", test));
    // With one seed, one of the two is the value that the test itself writes.
    for (const char* stuck : {"stuck=10MiB+36:5:0", "stuck=10MiB+36:5:1"})
      EXPECT_EQ(run(stuck, "one.toml --seed 3").exit_code, 1) << test;
  }
}

TEST_F(Claims, ASkippedTestIsNoPass) {
  machine.install("lavapipe", "");
  const std::string on_vulkan = " --device vulkan:0 --size 4MiB";
  const Finished done = run("", "allocation --test out-of-memory --duration 1m" + on_vulkan);
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.problems(), HasSubstr("out-of-memory was skipped"));
  EXPECT_EQ(done.device()["rounds"], 1);

  machine.files().write("two.toml", "test = [{probe = 'march'}, {probe = 'allocation', style = 'exhaust'}]");
  EXPECT_THAT(run("", "two.toml" + on_vulkan).json["not_covered"].dump(), HasSubstr("allocation (skipped)"));
}

TEST_F(Claims, AMinimumCoverageThatIsGivenHolds) {
  EXPECT_THAT(run("busy=12MiB", "--size 90% --min-coverage 90%").problems(), HasSubstr("22.5% of the card was tested"));
  EXPECT_EQ(run("", "--range 0-4MiB --min-coverage 50%").exit_code, 3);
  EXPECT_EQ(run("", "--range 0-4MiB --min-coverage 25%").exit_code, 0);
  EXPECT_EQ(run("integrated", "--size 2MiB --min-coverage 90%").exit_code, 3);
  EXPECT_EQ(run("integrated", "--min-coverage 50%").exit_code, 0);
}

TEST_F(Claims, ACardOfWhichOthersHoldOverAQuarterIsNoPass) {
  const Finished done = run("memory=32MiB,others=1,busy=12MiB", "");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.problems(), HasSubstr("close python3"));
  EXPECT_EQ(run("memory=32MiB,others=1,busy=12MiB", "--min-coverage 50%").exit_code, 0);
  EXPECT_THAT(run("memory=32MiB,others=1,busy=6MiB", "").json["summary"], HasSubstr("(75% of the card)"));
}

TEST_F(Claims, AllOfACardIncludesItsReserve) {
  EXPECT_EQ(run("memory=64MiB,stuck=63MiB+36:5:1", "--size 100%").exit_code, 1);
}

TEST_F(Claims, TimesAndRoundsAreTotals) {
  const Json device = run("", "--duration 1s").device();
  double seconds = 0;
  for (const Json& test : device["tests"]) seconds += test["seconds"].get<double>();
  EXPECT_GT(seconds, 0.7 * device["coverage"]["proved"]["seconds"].get<double>());
  EXPECT_GE(device["tests"][1]["runs"].get<u64>() + 1, device["rounds"]);
}

}  // namespace
}  // namespace vramwalk::test
