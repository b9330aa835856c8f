// A card against the others of its model, in each command that has several.
#include <fmt/core.h>

#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class LikeCards : public OnMachine {
 protected:
  // Only the second of three cards has the `difference`.
  Finished with_odd_card(const std::string& all, const std::string& difference, const std::string& command) {
    machine.install("cuda", fmt::format("{0};{0},{1};{0}", "memory=32MiB,cache=128KiB," + all, difference));
    return machine.vramwalk(command + " --json");
  }

  static void expect_degraded(const Finished& done, const char* kind, const char* words) {
    EXPECT_EQ(done.exit_code, 4) << done.json["summary"];
    for (const size_t card : {0U, 2U}) EXPECT_EQ(done.device(card)["verdict"], "pass");
    EXPECT_THAT(kinds_in(done.device(1)), ElementsAre(kind));
    EXPECT_THAT(done.device(1)["findings"].dump(), HasSubstr(words));
  }
};

TEST_F(LikeCards, FindOneWithFarLessBandwidth) {
  expect_degraded(with_odd_card("", "gbps=160", "run"), "slow-card", "its memory runs at");
  expect_degraded(with_odd_card("", "gbps=100", "check"), "slow-card", "its memory runs at");
  for (const std::string excuse : {"gbps=192", "gbps=160,name=another", "gbps=160,others=1"})
    EXPECT_EQ(with_odd_card("", excuse, "run").exit_code, 0) << excuse;
}

TEST_F(LikeCards, FindSlowOnesThoughTheyAreHalfOrMore) {
  for (const auto& [slow, sound] : {std::pair{4, 4}, {2, 1}}) {
    std::string cards;
    for (int card = 0; card < slow + sound; ++card)
      cards += fmt::format("memory=16MiB,cache=128KiB,gbps={};", card < slow ? 100 : 200);
    machine.install("cuda", cards);
    EXPECT_THAT(machine.vramwalk("run --json").json["summary"], HasSubstr(fmt::format("{} degraded", slow)));
  }
}

TEST_F(LikeCards, FindOneThatComputesFarMoreSlowly) {
  const std::string all = "kernels=ptx,units=2";
  expect_degraded(with_odd_card(all, "clock=0.33", "run chip --test fp32"), "slow-card", "it computes fp32");
  for (const std::string excuse : {"clock=0.95", "clock=0.33,watts=150"})
    EXPECT_EQ(with_odd_card(all, excuse, "run chip --test fp32").exit_code, 0) << excuse;
}

TEST_F(LikeCards, FindOneWithFewerLanes) {
  for (const std::string command : {"check --passive", "run", "run links --test host-link"})
    expect_degraded(with_odd_card("", "trouble=lanes,host=3", command), "link-downgraded", "x4, against x16");
  EXPECT_EQ(with_odd_card("consumer", "trouble=x8", "check").exit_code, 0);
  machine.put_in_wide_slot(2);
  expect_degraded(with_odd_card("consumer", "trouble=x8", "check"), "link-downgraded", "x8, against x16");
}

TEST_F(LikeCards, FindOneWithFewerActiveNvlinks) {
  for (const std::string links : {"nvlinks=12", "nvlinks=0"})
    expect_degraded(with_odd_card("nvlinks=18", links, "check --passive"), "link-down", "against 18 for its model");
  EXPECT_EQ(with_odd_card("nvlinks=8", "", "check --passive").exit_code, 0);
  EXPECT_THAT(with_odd_card("nvlinks=14", "", "check --passive").json["summary"], HasSubstr("3 degraded"))
      << "a dead switch";
  const Finished none = with_odd_card("nvlinks=0", "", "check --passive");
  EXPECT_EQ(none.exit_code, 0);
  EXPECT_THAT(none.device()["notes"].dump(), HasSubstr("None of its NVLinks is active"));
}

TEST_F(LikeCards, AreFoundOnOtherNodesToo) {
  for (const auto& [node, card] : {std::pair{"a", ""}, {"b", "gbps=160"}, {"c", "nvlinks=12"}, {"d", ""}}) {
    machine.install("cuda", std::string("memory=32MiB,cache=128KiB,nvlinks=18,") + card);
    machine.set("SLURMD_NODENAME", node);
    EXPECT_EQ(machine.vramwalk(std::string("run --out job/") + node).exit_code, 0);
  }
  const Finished done = machine.vramwalk("fleet job");
  EXPECT_EQ(done.exit_code, 4);
  EXPECT_THAT(done.output, ::testing::AllOf(HasSubstr("2 pass, 2 degraded"), says("12 active NVLinks")));
}

}  // namespace
}  // namespace vramwalk::test
