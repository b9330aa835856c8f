#include <fmt/core.h>
#include <gmock/gmock.h>

#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Cluster : public OnMachine {
 protected:
  void run_node(const std::string& node, const std::vector<std::string>& cards, const std::string& folder = "") {
    std::string all;
    for (const std::string& card : cards) all += "memory=8MiB,cache=128KiB," + card + ";";
    machine.install("cuda", all);
    machine.set("SLURMD_NODENAME", node);
    machine.vramwalk("run --out job/" + node + folder);
  }
};

TEST_F(Cluster, GivesTheTallyTheCardsToPullAndTheOddOnes) {
  run_node("a", {"", "", "stuck=1MiB:1:1"});
  run_node("b", {"", "gbps=150", "kernels=dead"});
  run_node("c", {"heat=70:70:1s", "vbios=95.02", "name=another model,gbps=50"});
  std::filesystem::remove(machine.files().path("job/b/result.json"));
  machine.files().write("job/d/result.json", R"({"format": 1, "verd)");

  const Finished done = machine.vramwalk("fleet job job/a/");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(done.output, AllOf(StartsWith("FAIL: 7 pass, 1 fail, 1 incomplete on 3 nodes; 1 damaged run.\n"),
                                 HasSubstr("Pull\n  a cuda:2"), HasSubstr("job/d: its result.json is damaged")));

  std::vector<std::string> odd;
  const Finished merged = machine.vramwalk("fleet job --json");
  for (const Json& card : merged.json["cards"]) {
    if (!card["oddities"].empty()) odd.push_back(card["host"].get<std::string>() + " " + card["id"].get<std::string>());
  }
  EXPECT_THAT(odd, ::testing::ElementsAre("b cuda:1", "c cuda:0", "c cuda:1"));
}

TEST_F(Cluster, AMissingCardOrNodeIsAFailure) {
  run_node("a", {"", ""});
  run_node("b", {"", "integrated"});
  run_node("b", {""}, "-again");
  EXPECT_EQ(machine.vramwalk("fleet job --expect-gpus 3 --expect-nodes 2").exit_code, 0);
  EXPECT_EQ(machine.vramwalk("fleet job --expect-nodes 3").exit_code, 1);
  for (const std::string count : {"4", "2"}) {
    const Finished done = machine.vramwalk("fleet job --expect-gpus " + count);
    EXPECT_EQ(done.exit_code, 1);
    EXPECT_THAT(done.output, HasSubstr("b has 1 GPU, not 2"));
  }
  EXPECT_EQ(machine.vramwalk("fleet job nowhere").exit_code, 3);
  EXPECT_EQ(machine.vramwalk("fleet nowhere").exit_code, 2);
}

TEST_F(Cluster, SaysHowItReadTheExpectedCount) {
  run_node("a", {"", "", ""});
  run_node("b", {"", "", ""});
  EXPECT_THAT(machine.vramwalk("fleet job --expect-gpus 4").output, HasSubstr("was read as the total of all nodes"));
  EXPECT_THAT(machine.vramwalk("fleet job --expect-gpus 3").output, HasSubstr("was read as the count on each node"));
  EXPECT_EQ(machine.vramwalk("fleet job --expect-gpus-per-node 3").exit_code, 0);
  EXPECT_THAT(machine.vramwalk("fleet job --expect-gpus-per-node 4").output,
              StartsWith("FAIL: 6 pass on 2 nodes; a has 3 GPUs, not 4"));
}

TEST_F(Cluster, ReadsEveryRunBeneathAFolderOnce) {
  run_node("a", {""});
  run_node("a", {"stuck=1MiB:1:1"}, "/deep/down");
  machine.shell("ln -s .. job/a/loop && cp job/a/result.json job/copy.json && echo '{}' >job/other.json");
  for (const std::string name : {"job", "job/a", "job job/a/deep"})
    EXPECT_THAT(machine.vramwalk("fleet " + name).output, StartsWith("FAIL: 1 pass, 1 fail on 1 node.")) << name;

  for (const std::string folder : {"job", "job", "job/a"}) {
    EXPECT_EQ(machine.vramwalk(fmt::format("fleet {0} --json >{0}/result.json", folder)).exit_code, 1);
    machine.shell("rm -f job/copy.json");
    EXPECT_THAT(machine.vramwalk("fleet " + folder).output, StartsWith("FAIL: 1 pass, 1 fail on 1 node."));
  }
}

TEST_F(Cluster, NoStrayFileStandsInForANode) {
  run_node("a", {""});
  machine.vramwalk("report job/a --json >job/copy.json");
  machine.vramwalk("report job/a --json --redact >job/for-seller.json");
  machine.files().write("job/a/metrics.json", "{}\n{}\n");
  EXPECT_THAT(machine.vramwalk("fleet job").output, StartsWith("PASS: 1 pass on 1 node."));

  machine.files().write("job/b/gpus.json", "{}");
  machine.shell("ln -s gone job/c");
  const Finished done = machine.vramwalk("fleet job --json");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_EQ(done.json["damaged"].size(), 2);
  EXPECT_EQ(machine.vramwalk("fleet job/a job/b").exit_code, 3);
}

TEST_F(Cluster, ReadsRenamedResultsAndListsEveryCardToPull) {
  run_node("a", {"stuck=1MiB:1:1"});
  machine.shell(
      R"(mkdir all && for n in $(seq 60); do sed "s/\"a\"/\"node$n\"/" job/a/result.json >all/$n.json; done)");
  const Finished done = machine.vramwalk("fleet all");
  for (int node = 1; node <= 60; ++node) EXPECT_THAT(done.output, HasSubstr("node" + std::to_string(node) + " cuda:0"));
  EXPECT_EQ(machine.vramwalk("fleet all/7.json").exit_code, 1);
  machine.files().write("all/died.json", "");
  EXPECT_EQ(machine.vramwalk("fleet all --json").json["damaged"].size(), 1);
}

}  // namespace
}  // namespace vramwalk::test
