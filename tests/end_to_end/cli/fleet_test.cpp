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
  run_node("b", {"", "gbps=170", "kernels=dead"});
  run_node("c", {"heat=70:70:1s", "vbios=95.02", "name=another model,gbps=50"});
  std::filesystem::remove(machine.files().path("job/b/result.json"));
  machine.files().write("job/d/result.json", R"({"format": 1, "verd)");

  const Finished done = machine.vramwalk("fleet job job/a/");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(done.output, AllOf(StartsWith("FAIL: 7 pass, 1 fail, 1 incomplete on 3 nodes; 3 unlike the others; 1 "
                                            "damaged run. Simulated card (a cuda:2) has one bad memory cell.\n"),
                                 HasSubstr("Pull\n  a cuda:2"), HasSubstr("job/d: its result.json cannot be used")));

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
  for (const std::string count : {" 4", "-per-node 2"}) {
    const Finished done = machine.vramwalk("fleet job --expect-gpus" + count);
    EXPECT_EQ(done.exit_code, 1);
    EXPECT_THAT(done.output, HasSubstr("b has 1 GPU, not 2"));
  }
  EXPECT_EQ(machine.vramwalk("fleet job nowhere").exit_code, 3);
  EXPECT_EQ(machine.vramwalk("fleet nowhere").exit_code, 2);
}

TEST_F(Cluster, RefusesAnExpectedCountThatCouldMeanTwoThings) {
  run_node("a", {"", "", ""});
  run_node("b", {"", "", ""});
  for (const std::string count : {"3", "4"}) {
    const Finished done = machine.vramwalk("fleet job --expect-gpus " + count);
    EXPECT_EQ(done.exit_code, 2);
    EXPECT_THAT(done.errors, HasSubstr("give --expect-gpus-per-node " + count));
  }
  EXPECT_EQ(machine.vramwalk("fleet job --expect-gpus 6").exit_code, 0);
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

TEST_F(Cluster, NamesCardsWhoseHistoryOrSettingsDifferAndDegradesThemIfStrict) {
  run_node("a", {"", "", "", "trouble=corrected"});
  // It has the rate of the others even so.
  run_node("b", {"", "gbps=300,trouble=throttle", "watts=250", "ecc-off"});
  const Finished done = machine.vramwalk("fleet job");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_THAT(done.output,
              AllOf(HasSubstr("corrected ECC errors: 5, against 2"), HasSubstr("held back by heat, where 7"),
                    HasSubstr("power limit 250 W, where 7 of its model have 300 W"), HasSubstr("ECC off, where 7")));
  const Finished strict = machine.vramwalk("fleet job --strict --json");
  EXPECT_EQ(strict.exit_code, 4);
  EXPECT_EQ(strict.json["counts"]["degraded"], 4);
  EXPECT_THAT(strict.json["cards"][0]["summary"], StartsWith("cuda:3 is unlike the others"));
}

TEST_F(Cluster, AnEvenSplitDoesNotPassIfStrict) {
  run_node("a", {"", ""});
  run_node("b", {"vbios=97", "vbios=97"});
  EXPECT_EQ(machine.vramwalk("fleet job --strict --json").json["counts"]["degraded"], 4);
}

TEST_F(Cluster, NamesTheNodesOfAHostListThatHaveNoResult) {
  run_node("a", {""});
  run_node("b.example", {""});
  machine.files().write("all", "A.example\nb\n");
  EXPECT_EQ(machine.vramwalk("fleet job --expect-hosts all").exit_code, 0);
  machine.files().write("more", "a\nb\nc\nd\n");
  const Finished done = machine.vramwalk("fleet job --expect-hosts more --json");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.json["missing_hosts"], Json::array({"c", "d"}));
  EXPECT_THAT(machine.vramwalk("fleet job --expect-hosts nowhere").errors,
              HasSubstr("--expect-hosts: 'nowhere': it cannot be read"));
}

TEST_F(Cluster, EveryFormatHasTheSerialOfACardToPullAndAllThatIsWrong) {
  run_node("a", {"name==1+<b>", "stuck=1MiB:1:1"});
  run_node("b", {});
  machine.files().write("job/c/result.json", "{");
  machine.files().write("hosts", "a b z");
  const auto print = [&](const std::string& format) {
    const Finished done = machine.vramwalk("fleet job --expect-hosts hosts --format " + format);
    EXPECT_EQ(done.exit_code, 1);
    EXPECT_THAT(done.output, AllOf(HasSubstr("1650000001"), HasSubstr("z has no result"), HasSubstr("no GPU was found"),
                                   HasSubstr("job/c")));
    return done.output;
  };
  for (const std::string format : {"text", "json", "html"}) print(format);
  EXPECT_THAT(print("csv"), AllOf(StartsWith("host,device,"), HasSubstr("\r\n\"z\",,,,,,\"fail\","),
                                  HasSubstr(",\"'1650000001\",\"fail\",")));
  machine.files().write("fleet.xml", print("junit"));
  EXPECT_EQ(
      machine.shell("xmllint --xpath 'concat(count(//testcase), count(//failure), count(//error))' fleet.xml").output,
      "522\n");
}

TEST_F(Cluster, ComparesTwoFleetsCardByCard) {
  for (const std::string node : {"a", "b", "c", "d"}) run_node(node, {"memory=32MiB", "memory=32MiB"});
  machine.shell("mv job before");
  const std::string card = "memory=32MiB,vbios=97,";
  run_node("a", {card, card});
  run_node("b", {card, card + "gbps=150"});
  run_node("c", {card + "stuck=1MiB:1:1", card});

  const Finished done = machine.vramwalk("compare before job");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(
      done.output,
      AllOf(StartsWith("FAIL: of 4 nodes, 2 became worse or still fail, 1 could not be fully compared, and 1 did not"),
            HasSubstr("d, suite quick: It has no new run."), says("to 97, on 6 cards"), HasSubstr("\nb cuda:1, "),
            HasSubstr("\nc cuda:0, "), ::testing::Not(HasSubstr("\na cuda"))));
  EXPECT_EQ(machine.vramwalk("compare before job --json").json["devices"].size(), 6);
  EXPECT_THAT(machine.vramwalk("compare before job --format html").output, HasSubstr("b cuda:1"));
  machine.vramwalk("fleet before --json >before/result.json");
  EXPECT_EQ(machine.vramwalk("compare before before").exit_code, 0);
}

TEST_F(Cluster, ARunOfTheLinksStandsInForNoTestOfTheMemory) {
  machine.install("cuda", "memory=8MiB,cache=128KiB;memory=8MiB,cache=128KiB");
  machine.set("SLURMD_NODENAME", "a");
  machine.vramwalk("run links --set time=1ms --out job/a-links");
  EXPECT_THAT(machine.vramwalk("fleet job").output, StartsWith("PASS: 2 pass on 1 node; no memory was tested."));
  run_node("a", {""});
  EXPECT_THAT(machine.vramwalk("fleet job --expect-gpus-per-node 2").output,
              AllOf(StartsWith("INCOMPLETE: 1 pass, 1 incomplete"), HasSubstr("its memory was not tested")));
}

// As on a board of eight B200s, every second slot gets the air that another has warmed.
TEST_F(Cluster, HoldsACardsHeatAgainstTheSameSlotOfOtherNodes) {
  const std::string cool = "heat=39:39:1s";
  const std::string warm = "heat=53:53:1s";
  for (const std::string node : {"a", "b", "c"}) run_node(node, {cool, warm, cool});
  EXPECT_EQ(machine.vramwalk("fleet job --strict").exit_code, 0);
  run_node("d", {warm, warm, cool});
  EXPECT_THAT(machine.vramwalk("fleet job").output,
              AllOf(StartsWith("PASS: 12 pass on 4 nodes; 1 unlike the others."), HasSubstr("d cuda:0"),
                    says("53 °C, against 39 °C in the same slot"),
                    says("Check the settings, the cooling and the slot of d cuda:0.")));
}

TEST_F(Cluster, PairsManyNodesWhateverTheirFilesAreCalled) {
  run_node("a", {"memory=32MiB"});
  machine.shell(R"(mkdir one two && for n in $(seq 70); do
                     sed "s/\"a\"/\"node$n\"/" job/a/result.json | tee one/$n.json >two/$((100 - n)).json; done)");
  // Its keys are sorted, so its host comes after its devices.
  machine.files().write("two/99.json", Json::parse(machine.files().read("two/99.json")).dump());
  const Finished done = machine.vramwalk("compare one two --json");
  EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
  EXPECT_EQ(done.json["devices"].size(), 70);
}

TEST_F(Cluster, JudgesACardThatRanSeveralTimesByAllItsRuns) {
  run_node("a", {"memory=32MiB"}, "-3");
  run_node("a", {"memory=32MiB,gbps=160"}, "-4");
  for (const std::string folder : {"a-1", "a-2"}) machine.vramwalk("run links --set time=1ms --out job/" + folder);
  EXPECT_EQ(machine.vramwalk("fleet job").exit_code, 0);
}

}  // namespace
}  // namespace vramwalk::test
