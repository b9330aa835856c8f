
#include <chrono>
#include <csignal>
#include <thread>

#include "base/stopwatch.h"
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

class FailingCard : public OnEachBackend {
 protected:
  static void expect_failure_at(const Finished& done, const char* kind, u64 offset) {
    EXPECT_EQ(done.exit_code, 1);
    ASSERT_EQ(done.findings().size(), 1) << done.output;
    EXPECT_EQ(done.findings()[0]["kind"], kind);
    EXPECT_TRUE(range_of(done.findings()[0]).contains(offset)) << done.findings();
  }
};
ON_EACH_BACKEND(FailingCard);

TEST_P(FailingCard, ADeviceErrorIsAFault) {
  const Finished done = run("trap=40MiB-42MiB");
  expect_failure_at(done, "fault", 40 * kMiB);
  EXPECT_THAT(done.findings()[0]["message"], HasSubstr("error 700"));
}

TEST_P(FailingCard, AnAbortInFlightIsAFault) {
  const Finished done = run("abort=40MiB-42MiB");
  expect_failure_at(done, "fault", 40 * kMiB);
  if (std::string(GetParam()) != "cuda") {
    EXPECT_THAT(done.device()["driver_output"], HasSubstr("Memory access fault"));
  }
}

TEST_P(FailingCard, ALaunchThatNeverEndsIsAHang) {
  expect_failure_at(run("hang=40MiB-42MiB", "--hang-timeout 2s"), "hang", 40 * kMiB);
}

TEST_P(FailingCard, AFaultIsNarrowedAndTheRestIsTested) {
  for (const std::string mishap : {"trap", "abort"}) {
    const Finished done = run("memory=128MiB,stuck=43MiB:5:1," + mishap + "=41MiB");
    ASSERT_EQ(done.findings().size(), 2) << done.output;
    EXPECT_EQ(range_of(done.findings()[0]), (Range{40 * kMiB, 42 * kMiB}));
    EXPECT_EQ(done.findings()[0]["intermittent"], false);
    EXPECT_EQ(done.findings()[1]["begin"], 43 * kMiB);
    EXPECT_EQ(done.device()["tested_bytes"], 124 * kMiB);
    EXPECT_EQ(done.problems(), "[]");
  }
}

TEST_P(FailingCard, AWideFaultCostsFewRestarts) {
  const Finished done = run("memory=256MiB,trap=0,trap=60MiB-200MiB,abort=230MiB");
  ASSERT_EQ(done.findings().size(), 3) << done.output;
  EXPECT_EQ(range_of(done.findings()[1]), (Range{60 * kMiB, 200 * kMiB}));
  EXPECT_GE(done.device()["tested_bytes"], 110 * kMiB);
}

TEST_P(FailingCard, AFaultThatDoesNotComeBackIsIntermittent) {
  const Finished done = run("trap=40MiB,once=has-trapped");
  expect_failure_at(done, "fault", 40 * kMiB);
  EXPECT_EQ(done.findings()[0]["intermittent"], true);
  EXPECT_EQ(done.device()["tested_bytes"], 62 * kMiB);
}

TEST_P(FailingCard, AFaultThatMovesIsSaidTo) {
  const Finished done = run("memory=512MiB,shuffle,trap=40MiB");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_LE(done.device()["restarts"], 24);
  // By chance, the page can land in the same place again.
  const bool stayed = done.findings().size() == 1 && done.findings()[0]["intermittent"] == false;
  EXPECT_TRUE(stayed || done.findings().dump().find(" moved") != std::string::npos) << done.findings();
}

TEST_P(FailingCard, AHangIsNotProvokedAgain) {
  const Finished done = run("hang=40MiB-60MiB", "--hang-timeout 2s");
  EXPECT_EQ(done.findings().size(), 1);
  EXPECT_EQ(done.device()["restarts"], 0);
}

TEST_P(FailingCard, AHangThatTheDriverEndsIsNotProvokedAgainWhateverItsCode) {
  const std::string at_once = std::string(GetParam()) == "cuda" ? "702" : "719";
  for (const std::string& status : {at_once, std::string("719,delay=700ms"), std::string("999,delay=700ms")}) {
    const Finished done = run("memory=16MiB,cache=256KiB,trap=9MiB,status=" + status);
    expect_failure_at(done, "hang", 9 * kMiB);
    EXPECT_EQ(done.device()["restarts"], 0) << status;
  }
}

TEST_P(FailingCard, AnUnknownErrorThatLastsAndALinkErrorAreFaults) {
  for (const std::string status : {"999", "220"})
    expect_failure_at(run("memory=16MiB,cache=256KiB,trap=9MiB,status=" + status), "fault", 9 * kMiB);
}

TEST_P(FailingCard, WrongDataIsNotLostToAFailureOfTheBatchBehindIt) {
  // Each launch of 2 MiB is a batch of its own where the card is this slow. Only reads of the second one trap.
  const Finished done =
      run("memory=16MiB,cache=256KiB,gbps=0.5,stuck=7MiB-7169KiB:5:1,read-trap=8MiB,status=702", "--test march");
  EXPECT_THAT(kinds_in(done.device()), ::testing::UnorderedElementsAre("hang", "corruption"));
}

TEST_P(FailingCard, AFaultIsReportedThoughFreeingWouldNeverReturn) {
  const Finished done =
      run("trap=40MiB,call=cuMemFree_v2:hang,call=hipFree:hang,call=cuMemFreeHost:hang,call=hipHostFree:hang");
  expect_failure_at(done, "fault", 40 * kMiB);
  EXPECT_THAT(done.findings()[0]["message"], HasSubstr("error 700"));
}

TEST_P(FailingCard, ABusErrorIsCorruptDataOnlyUnderHip) {
  const Finished done = run("kill=40MiB,poisons");
  EXPECT_EQ(done.exit_code, std::string(GetParam()) == "cuda" ? 3 : 1);
  EXPECT_EQ(done.device()["restarts"], 0);
}

TEST_P(FailingCard, LeavesTheOtherCardsToFinish) {
  const Finished done = run("abort=0;memory=32MiB;hang=0;slow=0-16MiB:0.2", "--hang-timeout 3s");
  EXPECT_EQ(done.exit_code, 1);
  std::vector<std::string> verdicts;
  for (const Json& device : done.json["devices"]) verdicts.push_back(device["verdict"]);
  EXPECT_THAT(verdicts, ::testing::ElementsAre("fail", "pass", "fail", "degraded"));
}

TEST_P(FailingCard, StopsEverythingWithFailFast) {
  const Finished done = run("stuck=9MiB:1:1;memory=32MiB", "--fail-fast --duration 1h");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.findings()[0]["begin"], 9 * kMiB);
  EXPECT_EQ(done.device(1)["verdict"], "incomplete");
}

class LongRun : public OnMachine {
 protected:
  pid_t start(const std::string& card, const std::string& arguments, const std::string& until) {
    machine.install("cuda", card);
    const pid_t process = machine.start("run --json --out run " + arguments);
    machine.await_journal(until);
    return process;
  }
};

TEST_F(LongRun, GivesAPartialReportWhenInterrupted) {
  const pid_t process = start("memory=32MiB", "--duration 1h", "test-finished");
  ::kill(process, SIGINT);
  const Finished done = machine.finish(process);
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.json["summary"], HasSubstr("Ctrl-C"));
  EXPECT_THAT(machine.workers(), IsEmpty());
}

TEST_F(LongRun, KeepsItsFindingsWhenTerminated) {
  const pid_t process = start("stuck=9MiB:5:1", "--duration 1h", "errors-found");
  ::kill(process, SIGTERM);
  const Finished done = machine.finish(process);
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.findings()[0]["begin"], 9 * kMiB);
}

TEST_F(LongRun, TakesItsWorkersAlongAndLeavesAJournalWhenKilled) {
  const pid_t process = start("hang=40MiB", "--hang-timeout 1h", R"x("step":"up(w0)")x");
  ASSERT_EQ(machine.workers().size(), 1);
  ::kill(process, SIGKILL);
  machine.finish(process);
  for (const Stopwatch watch; !machine.workers().empty() && watch.seconds() < 60;) std::this_thread::yield();
  const Finished report = machine.vramwalk("report run --json");
  EXPECT_EQ(report.exit_code, 3);
  EXPECT_THAT(report.problems(), HasSubstr("during march up(w0)"));
}

TEST_F(LongRun, IsNotHungByBeingSuspended) {
  const pid_t process = start("memory=32MiB", "--duration 2s --hang-timeout 2s", "test-finished");
  const std::vector<pid_t> workers = machine.workers();
  for (const pid_t worker : workers) ::kill(worker, SIGSTOP);
  std::this_thread::sleep_for(std::chrono::seconds(3));
  for (const pid_t worker : workers) ::kill(worker, SIGCONT);
  EXPECT_EQ(machine.finish(process).exit_code, 0);
}

TEST_F(LongRun, LosesNoFindingToAFullDisk) {
  machine.install("cuda", "stuck=9MiB:5:1");
  // The limit on file size does not apply to the pipe.
  const Finished done = machine.shell("(ulimit -f 4; exec '" BUILD_FOLDER "/vramwalk' run --out run 2>&1) | cat");
  EXPECT_THAT(done.output, HasSubstr("0x900000-0x900004"));
  EXPECT_THAT(done.output, HasSubstr("cannot write run/journal.jsonl"));
  EXPECT_EQ(machine.vramwalk("report run").exit_code, 3);
}

}  // namespace
}  // namespace vramwalk::test
