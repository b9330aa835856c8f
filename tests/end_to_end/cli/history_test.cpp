#include <fmt/core.h>

#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kRecords = "home/.local/state/vramwalk/history/node";

class Histories : public OnMachine {
 protected:
  Histories() { machine.set("VRAMWALK_NODE_NAME", "node"); }

  Finished run(const std::string& card, const std::string& command = "run map") {
    machine.install("cuda", fmt::format("memory=16MiB,cache=128KiB,peak=200,noise=0.05,seed={},{}", ++seed_, card));
    return machine.vramwalk(command);
  }

  Json cards(int exit_code, const std::string& arguments = "") {
    const Finished done = machine.vramwalk("history --json " + arguments);
    EXPECT_EQ(done.exit_code, exit_code) << done.output;
    return done.json["cards"];
  }

 private:
  int seed_ = 0;
};

TEST_F(Histories, NameAStepAndTheDriverThatCameWithIt) {
  EXPECT_THAT(cards(3), ::testing::IsEmpty());
  for (int count = 0; count < 6; ++count) run("release=570.10");
  EXPECT_EQ(cards(0)[0]["runs"], 6);
  run("gbps=170,release=580.20");
  const Json card = cards(1)[0];
  EXPECT_EQ(card["worse"], true);
  EXPECT_EQ(card["pci"], "0000:01:00.0");
  EXPECT_THAT(machine.vramwalk("history").output,
              AllOf(StartsWith("FAIL: Simulated card (0000:01:00.0) has become worse: its memory rate fell by 1"),
                    says("a change of driver, from 570.10 to 580.20"), HasSubstr("▇")));
  EXPECT_THAT(machine.vramwalk("history --format html").output, AllOf(HasSubstr("Map: memory"), HasSubstr(">step<")));
  EXPECT_THAT(machine.vramwalk("history --format junit").output, HasSubstr(R"(failures="1")"));
  cards(0, "--threshold 20%");
}

TEST_F(Histories, FollowChecksThatPassAndLeaveNoRun) {
  for (const int gbps : {200, 200, 200, 122}) EXPECT_EQ(run(fmt::format("gbps={}", gbps), "check").exit_code, 0);
  run("", "check --passive");
  EXPECT_FALSE(os::exists(machine.files().path("home/.local/state/vramwalk/checks")));
  EXPECT_EQ(cards(1)[0]["runs"], 5);
}

TEST_F(Histories, DoNotPassOnOldRecordsWhileACardIsGoneOrUntested) {
  run("", "check");
  run("", "check --expect-gpus 2");
  EXPECT_THAT(machine.vramwalk("history").output,
              AllOf(StartsWith("FAIL: the latest run"), HasSubstr("1 of 2 expected GPUs")));
  run("call=cuInit:999", "check");
  cards(3);
  run("kernels=dead", "check");
  EXPECT_THAT(machine.vramwalk("history").output, says("was not fully tested in its latest run"));
  run("", "check");
  cards(0);
}

TEST_F(Histories, NameAFindingThatRecursOnOneBit) {
  for (const char* card : {"", "stuck=5MiB:3:1", "", "", "stuck=9MiB:3:1", ""}) run(card, "run");
  EXPECT_THAT(cards(1)[0]["changes"][0]["text"], HasSubstr(R"("Wrong data" in bit 3 in 2 runs)"));
}

TEST_F(Histories, TakeRunsAndBenchmarkFilesAndCountEachOnce) {
  for (const char* name : {"a", "b", "c"}) run("", fmt::format("run map --out runs/{}", name));
  machine.shell("cp runs/a/result.json runs/copy.json; echo '{}' >runs/other.json");
  EXPECT_EQ(cards(0, "runs runs/a home")[0]["runs"], 3);
  machine.files().write("runs/d/result.json", "{");
  cards(3, "runs");

  for (const int gbps : {200, 201, 199, 120}) {
    run(fmt::format("gbps={}", gbps), "list");
    machine.shell(fmt::format(
        "mkdir -p b; '{}/vramwalk-bench' --benchmark_min_time=0.0001 --benchmark_filter=^check/4MiB --size 4MiB "
        "--benchmark_out=b/{}.json",
        BUILD_FOLDER, 1000 - gbps));
  }
  const Json card = cards(1, "b")[0];
  EXPECT_EQ(card["runs"], 4);
  EXPECT_EQ(card["uuid"], cards(0)[0]["uuid"]);
  for (const char* bad : {"nowhere", "runs/other.json", "root"})
    EXPECT_EQ(machine.vramwalk(fmt::format("history {}", bad)).exit_code, 2) << bad;
}

TEST_F(Histories, LoseNoRecordToOtherWritersOrToATornLine) {
  run("", "check --passive");
  machine.shell(fmt::format(R"(printf '{{"time":17' >>{}/passive-00000001.jsonl)", kRecords));
  machine.shell("(for i in 1 2 3 4 5 6 7 8; do '" BUILD_FOLDER
                "/vramwalk' run --test self-check --size 1MiB & done; wait)");
  run("", "check --passive");
  const Finished done = machine.vramwalk("history --json");
  EXPECT_EQ(done.json["cards"][0]["runs"], 10);
  EXPECT_THAT(done.json["notes"][0], HasSubstr("1 unreadable record"));
}

TEST_F(Histories, NeverHoldUpACheckOrChangeItsAnswer) {
  // Opening it to write waits for ever.
  machine.shell(fmt::format("mkdir -p {0} && mkfifo {0}/passive-00000001.jsonl", kRecords));
  const Finished stalled = run("", "check --passive --timeout 1h");
  EXPECT_EQ(stalled.exit_code, 0);
  EXPECT_THAT(stalled.errors, HasSubstr("did not answer in time"));
  machine.shell(fmt::format("rm -r {0} && touch {0}", kRecords));
  const Finished refused = run("", "check --passive");
  EXPECT_EQ(refused.exit_code, 0);
  EXPECT_THAT(refused.errors, HasSubstr("missing from `vramwalk history`"));
}

}  // namespace
}  // namespace vramwalk::test
