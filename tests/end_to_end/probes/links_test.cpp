// The tests of the links, and the blame for the host link in other suites.
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Each gets the same small memory.
std::string cards_of(const std::vector<std::string>& cards) {
  std::string all;
  for (const std::string& card : cards) all += "memory=16MiB,cache=128KiB," + card + ";";
  return all;
}

std::vector<std::string> peers_blamed_by(const Json& device) {
  return transformed(device["findings"], [](const Json& finding) { return finding.value("peer", "none"); });
}

constexpr const char* kBriefly = "links --set time=1ms";

using Links = OnOneBackend;
using LinksOnEach = OnEachBackend;
ON_EACH_BACKEND(LinksOnEach);

TEST_P(LinksOnEach, GiveEachCardItsRatesAndPaths) {
  const Finished done = run(cards_of({"peer=50", "peer=50", ""}), kBriefly);
  EXPECT_EQ(done.exit_code, 0) << done.output;
  ASSERT_EQ(done.json["devices"].size(), 3);
  const std::string backend_name = done.device()["backend"];
  std::map<std::string, Json> links;
  for (const Json& link : done.device(1)["links"]) links[link["peer"]] = link;
  ASSERT_EQ(links.size(), 3);
  EXPECT_NEAR(links["host"]["gbps"].get<double>(), 12, 1);
  EXPECT_EQ(links[backend_name + ":0"]["path"], "direct");
  EXPECT_NEAR(links[backend_name + ":0"]["gbps"].get<double>(), 45, 5);
  EXPECT_EQ(links[backend_name + ":2"]["path"], "through-host");
  EXPECT_EQ(done.device(1)["measurements"].size(), 6) << "two with the host, three direct, and one through the host";
}

TEST_P(LinksOnEach, NameTheIommuWhereWritesVanish) {
  const Finished done = run(cards_of({"peer=50", "peer=50,drops=0"}), kBriefly);
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.device(0)["verdict"], "pass");
  ASSERT_THAT(kinds_in(done.device(1)), ElementsAre("lost-writes", "lost-writes"));
  EXPECT_EQ(done.device(1)["findings"][0]["peer"], done.device(0)["id"]);
  EXPECT_THAT(done.device(1)["findings"][0]["action"], HasSubstr("IOMMU"));
}

TEST_F(Links, OfOneCardAreOnlyThatToTheHost) {
  const Finished done = run(cards_of({""}), kBriefly);
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_EQ(done.device()["links"].size(), 1);
  EXPECT_EQ(done.device()["tests"][1]["reason"], "it needs a second card");
}

TEST_F(Links, AreTestedThroughVulkanToTheHost) {
  machine.install("lavapipe", "");
  const Finished done = machine.vramwalk("run links --set time=1ms --set size=1MiB --device vulkan:0 --json");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device()["links"][0]["peer"], "host");
}

TEST_F(Links, GoOnAfterAPairThatHangs) {
  const Finished done = run(cards_of({"peer=50,stalls=1", "peer=50", "peer=50", "peer=50"}),
                            kBriefly + std::string(" --hang-timeout 3s"));
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(peers_blamed_by(done.device(0)), ElementsAre("cuda:1"));
  EXPECT_THAT(peers_blamed_by(done.device(1)), ElementsAre("cuda:0"));
  EXPECT_EQ(done.findings()[0]["kind"], "hang");
  EXPECT_EQ(done.device(0)["links"].size(), 3);
  for (const size_t card : {2U, 3U}) {
    EXPECT_EQ(done.device(card)["verdict"], "pass");
    EXPECT_EQ(done.device(card)["links"].size(), 4);
  }
}

TEST_F(Links, AreNotBlamedForACardThatStopsOnItsOwn) {
  for (const std::string kind : {"hang", "fault"}) {
    const std::string defect = kind == "hang" ? "hang=512KiB" : "trap=512KiB";
    const Finished done = run(cards_of({"peer=50", "peer=50," + defect, "peer=50"}),
                              kBriefly + std::string(" --test peer-link --hang-timeout 2s"));
    ASSERT_THAT(kinds_in(done.device(1)), AllOf(Each(kind), ::testing::Not(IsEmpty())));
    EXPECT_EQ(done.device(1)["findings"][0]["subject"], "card");
    for (const size_t card : {0U, 2U}) EXPECT_EQ(done.device(card)["verdict"], "incomplete") << done.output;
    // A card that has hung is not loaded again, so only one of its two pairs meets the hang.
    int pairs_that_met_it = 0;
    for (const size_t card : {0U, 2U}) {
      const std::string problems = done.device(card)["problems"].dump();
      EXPECT_THAT(problems, HasSubstr("to cuda:1 could not be tested"));
      if (problems.find("cuda:1 had a " + kind) != std::string::npos) ++pairs_that_met_it;
    }
    EXPECT_EQ(pairs_that_met_it, kind == "hang" ? 1 : 2) << done.output;
    EXPECT_EQ(done.output.find("left out, since the card had hung") != std::string::npos, kind == "hang");
  }
}

TEST_F(Links, HaveTheirErrorsCountedAtBothEnds) {
  for (const size_t bad : {0U, 1U}) {
    std::vector<std::string> cards{"peer=50", "peer=50"};
    cards[bad] += ",trouble=nvlink-crc";
    const Finished done = run(cards_of(cards), "links --test peer-link");
    EXPECT_THAT(kinds_in(done.device(bad)), ElementsAre("peer-link-errors"));
    EXPECT_THAT(peers_blamed_by(done.device(bad)), ElementsAre(done.device(1 - bad)["id"]));
    EXPECT_THAT(kinds_in(done.device(1 - bad)), IsEmpty());
  }
}

TEST_F(Links, AreDrawnAsAMatrixWithASlowPairMarked) {
  machine.install("cuda", cards_of({"peer=50,link=2:0.3:0:0", "peer=50", "peer=50"}));
  const Finished done = machine.vramwalk("run links --set time=1ms --out run");
  EXPECT_EQ(done.exit_code, 4);
  EXPECT_THAT(done.output, AllOf(ContainsRegex("cuda:0 +11\\.[0-9] +- +4[0-9.]+ +14\\.[0-9] slow"),
                                 HasSubstr("Slow link: the link to cuda:2")));
  EXPECT_THAT(machine.files().read("run/report.html"), ContainsRegex("badge degraded\">14\\.[0-9] slow"));
}

TEST_F(Links, GiveACommandThatFailsAgain) {
  const Finished done = run(cards_of({"peer=50", "peer=50", "peer=50,link=1:1:0x100:0.001"}), kBriefly);
  EXPECT_THAT(peers_blamed_by(done.device(0)), IsEmpty());
  ASSERT_THAT(peers_blamed_by(done.device(1)), AllOf(Each("cuda:2"), ::testing::SizeIs(3)));
  const std::string rerun = done.device(1)["findings"][0]["rerun"];
  EXPECT_EQ(machine.vramwalk(rerun.substr(rerun.find(' '))).exit_code, 1);
}

TEST_F(Links, AreNotBlamedForBadMemoryAtEitherEnd) {
  for (const char* defect : {"stuck=512KiB:5:1", "flaky=0-1MiB:9:0.0001"}) {
    const Finished done = run(cards_of({"peer=50", std::string("peer=50,") + defect}), kBriefly);
    EXPECT_THAT(kinds_in(done.device(0)), IsEmpty());
    EXPECT_THAT(done.problems(), HasSubstr("cuda:1 returns wrong data"));
    ASSERT_EQ(done.device(1)["findings"].size(), 1) << done.device(1)["findings"];
    EXPECT_EQ(done.device(1)["findings"][0]["subject"], "memory");
  }
}

TEST_F(Links, AreNotBlamedForAMultiprocessorThatReadsWrongly) {
  const Finished done = run(cards_of({"kernels=ptx,units=4,unit=1:load:3:0.01"}), kBriefly);
  ASSERT_EQ(done.findings().size(), 1) << done.output;
  EXPECT_EQ(done.findings()[0]["unit"], 1);
}

TEST_F(Links, BetweenCardsAreNotBlamedForTheHostLinkThatTheyPassThrough) {
  const Finished done = run(cards_of({"", "link=host:1:0x10:0.001"}), kBriefly);
  EXPECT_THAT(peers_blamed_by(done.device(0)), IsEmpty());
  EXPECT_THAT(peers_blamed_by(done.device(1)), ElementsAre("host", "host"));
}

TEST_F(Links, ToTheHostAreBlamedInATestOfTheMemory) {
  for (const char* chance : {"0.0005", "0.2"}) {
    const Finished done = run(cards_of({std::string("link=host:1:0x10:") + chance}), "quick");
    EXPECT_EQ(done.exit_code, 1) << chance;
    EXPECT_THAT(peers_blamed_by(done.device()), Each("host")) << done.findings();
    EXPECT_THAT(done.findings()[0]["action"], HasSubstr("host's RAM"));
  }
}

TEST_F(Links, AreJudgedByTheirStateUnderLoad) {
  for (int bus = 1; bus <= 4; ++bus) machine.put_in_wide_slot(bus);
  const Finished done = run(cards_of({"name=A,host=6,trouble=lanes", "name=B,host=3,trouble=generation",
                                      "name=C,host=0.9,trouble=narrow-slot", "name=D,trouble=generation",
                                      "name=E,trouble=nvlink-crc", "name=F,trouble=nvlink-recovery:1s",
                                      "name=G,host=6,trouble=lanes", "name=H,host=3,trouble=generation"}),
                            "links --test host-link");
  EXPECT_THAT(done.device(0)["findings"].dump(),
              HasSubstr("ran as PCIe 5 x4 under load, though card and slot can do PCIe 5 x16"));
  EXPECT_THAT(kinds_in(done.device(1)), ElementsAre("link-downgraded"));
  EXPECT_THAT(done.device(2)["findings"].dump(),
              HasSubstr("PCIe 1 x4 under load, though card and slot can do PCIe 3 x4"));
  EXPECT_EQ(done.device(3)["verdict"], "pass") << "its rate shows that it was read at idle";
  EXPECT_EQ(done.device(6)["verdict"], "pass");
  EXPECT_THAT(done.device(6)["notes"].dump(), HasSubstr("4 of the card's 16 lanes"));
  EXPECT_EQ(done.device(7)["verdict"], "pass");
  EXPECT_THAT(done.device(7)["notes"].dump(), HasSubstr("The slot cannot be seen"));
  for (const size_t card : {4U, 5U}) EXPECT_THAT(kinds_in(done.device(card)), ElementsAre("peer-link-errors"));
}

TEST_F(Links, AreJudgedByStandardToo) {
  machine.put_in_wide_slot(1);
  const Finished done = run(cards_of({"host=3,trouble=generation"}), "standard --test host-link --duration 1s");
  EXPECT_EQ(done.device()["verdict"], "degraded");
  EXPECT_THAT(kinds_in(done.device()), ElementsAre("link-downgraded"));
}

TEST_F(Links, CountInAFleetWithTheSameCardsOtherRun) {
  machine.install("cuda", cards_of({"peer=50,drops=1", "peer=50"}));
  machine.vramwalk("run links --set time=1ms --out runs/links");
  machine.vramwalk("run map --out runs/map");
  EXPECT_THAT(machine.vramwalk("fleet runs").output, AllOf(HasSubstr("1 pass, 1 fail on 1 node"), HasSubstr("IOMMU")));
}

TEST_F(Links, WatchBothCardsOfAPair) {
  for (const size_t bad : {0U, 1U}) {
    std::vector<std::string> cards{"peer=50", "peer=50"};
    cards[bad] = "peer=50,trouble=uncorrected:500ms";
    const Finished failed = run(cards_of(cards), "links --test peer-link --set time=2s");
    EXPECT_THAT(kinds_in(failed.device(bad)), ElementsAre("uncorrectable"));
    EXPECT_THAT(kinds_in(failed.device(1 - bad)), IsEmpty());

    cards[bad] = "peer=50,heat=40:90:2s";
    const Finished hot = run(cards_of(cards), "links --test peer-link --set time=1m --max-temp 80C");
    EXPECT_THAT(hot.problems(), HasSubstr("cuda:" + std::to_string(bad) + " is too hot"));
    EXPECT_GE(hot.device(bad)["peak"]["core_celsius"], 80);
    EXPECT_LT(hot.device(1 - bad)["peak"]["core_celsius"], 80);
  }
}

TEST_F(Links, FailNoPartnerOfACardWithABadHostLink) {
  const Finished done = run(cards_of({"link=host:1:0x4:0.001", "", ""}), kBriefly + std::string(" --test peer-link"));
  EXPECT_EQ(done.device(0)["verdict"], "fail");
  EXPECT_THAT(peers_blamed_by(done.device(0)), Each("host"));
  for (const size_t card : {1U, 2U}) EXPECT_THAT(kinds_in(done.device(card)), IsEmpty());
  for (const std::string seed : {"1", "2", "3"}) {
    const Finished rare = run(cards_of({"link=host:1:0x4:0.000001,seed=" + seed, ""}), "links --set time=300ms");
    EXPECT_THAT(kinds_in(rare.device(1)), IsEmpty());
  }
}

TEST_F(Links, FailNoPartnerOfACardThatFallsOffTheBus) {
  for (const size_t bad : {0U, 1U}) {
    std::vector<std::string> cards{"peer=50", "peer=50"};
    cards[bad] += ",trouble=xid-79:300ms";
    const Finished done = run(cards_of(cards), "links --test peer-link --set time=2s");
    EXPECT_EQ(done.device(bad)["verdict"], "fail");
    EXPECT_THAT(kinds_in(done.device(1 - bad)), IsEmpty());
  }
}

TEST_F(Links, KeepTheRunsOwnNamesWhereTheEnvironmentReordersTheCards) {
  const Finished done =
      run(cards_of({"peer=50,drops=1", "peer=50"}), kBriefly + std::string(" --env 'CUDA_VISIBLE_DEVICES=1\\,0'"));
  EXPECT_THAT(peers_blamed_by(done.device(0)), ElementsAre("cuda:1", "cuda:1"));
  EXPECT_EQ(done.device(1)["verdict"], "pass");
}

// Four cards of a DGX-1, in which a pair is joined by one link or by two.
TEST_F(Links, AreHeldAgainstTheirOwnNumberOfNvlinks) {
  std::vector<std::string> cards{"peer=48,link=1:.5:0:0,link=2:.501:0:0", "peer=48,link=3:.501:0:0", "peer=48",
                                 "peer=48"};
  EXPECT_EQ(run(cards_of(cards), kBriefly).exit_code, 0) << "without their counts";
  // Each has six links, some of them to cards that are not in the run.
  for (size_t card = 0; const char* peers : {"1:2:3:3:4:4", "0:2:2:3:5:5", "0:1:1:3:3:6", "0:0:1:2:2:7"})
    cards[card++] += std::string(",bridges=") + peers;
  EXPECT_EQ(run(cards_of(cards), kBriefly).exit_code, 0);
  cards[2] += ",link=3:.5:0:0";
  EXPECT_THAT(peers_blamed_by(run(cards_of(cards), kBriefly).device(2)), ElementsAre("cuda:3"));
}

TEST_F(Links, ThatSeemSlowAreTimedAgainAlone) {
  run(cards_of({"peer=50,link=2:0.3:0:0", "peer=50", "peer=50", "peer=50"}), kBriefly + std::string(" --out run"));
  EXPECT_EQ(machine.shell("grep -c '\"purpose\":\"retiming\"' run/journal.jsonl").output, "1\n");
}

TEST_F(Links, CloseOnlyTheGapThatTheyTest) {
  const auto gaps_after = [&](const std::string& test) {
    return run(cards_of({"peer=50", "peer=50"}), kBriefly + (" --test " + test)).json["not_covered"].dump();
  };
  EXPECT_THAT(gaps_after("host-link"), HasSubstr("links between cards"));
  EXPECT_THAT(gaps_after("peer-link"), ::testing::Not(HasSubstr("links between cards")));
}

TEST_F(Links, OfMigInstancesAreThoseOfTheirCard) {
  const std::string instance = "name=H100 MIG 1g.10gb,mig";
  const Finished done = run(cards_of({instance, instance + ",parent=0", instance + ",parent=0"}), kBriefly);
  EXPECT_EQ(done.exit_code, 0);
  for (const Json& device : done.json["devices"]) EXPECT_EQ(device["links"].size(), 1);
}

}  // namespace
}  // namespace vramwalk::test
