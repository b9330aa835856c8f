// `compare` and `fleet`, from events alone.
#include <gmock/gmock.h>

#include "compare/comparison.h"
#include "fleet/fleet.h"
#include "unit/recorded_run.h"

namespace vramwalk::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Event read_rate(double gbps, std::optional<double> noise = 0.001) { return Measured{{{"read", gbps, noise}}}; }

Comparison compared(const std::vector<Event>& before, const std::vector<Event>& after) {
  return compare_runs(result_with(before), result_with(after), {.regressions_only = true});
}

Result node_reading_at(const std::string& host, double gbps, std::vector<Event> more = {}) {
  more.emplace_back(SpeedsMeasured{{{{0, kGiB}, gbps}}});
  Result result = result_with(more);
  result.run.host = host;
  return result;
}

TEST(Comparisons, CountALossOnlyBeyondTheThresholdAndTheNoise) {
  const auto judged = [](const Event& after) {
    return compared({read_rate(200)}, {after}).trials.at(0).rates.at(0).judgement;
  };
  EXPECT_EQ(judged(read_rate(195)), Judgement::same);
  EXPECT_EQ(judged(read_rate(180)), Judgement::loss);
  EXPECT_EQ(judged(read_rate(220)), Judgement::gain);
  EXPECT_EQ(judged(read_rate(180, 0.1)), Judgement::within_noise);
  EXPECT_EQ(judged(read_rate(180, std::nullopt)), Judgement::noise_unknown);
  EXPECT_EQ(compared({read_rate(200)}, {}).verdict, Verdict::incomplete);
}

TEST(Comparisons, AllowForTheDriftOfPinnedTransfers) {
  const auto upload = [](double gbps) { return Measured{{{"upload-pinned", gbps, 0.005}}}; };
  EXPECT_EQ(compared({upload(51.2)}, {upload(37.8)}).verdict, Verdict::pass);
  EXPECT_EQ(compared({upload(51.2)}, {upload(25.6)}).verdict, Verdict::fail);
}

TEST(Comparisons, MatchFindingsByKindAndBits) {
  const auto verdict = [](const Event& after) {
    return compared({read_rate(200), wrong_bit(3)}, {read_rate(200), after}).verdict;
  };
  EXPECT_EQ(verdict(wrong_bit(3, 6)), Verdict::pass);
  EXPECT_EQ(verdict(wrong_bit(3, 600)), Verdict::fail);
  EXPECT_EQ(verdict(wrong_bit(4)), Verdict::fail);
  EXPECT_THAT(compared({read_rate(200), wrong_bit(3)}, {read_rate(200), wrong_bit(3)}).summary,
              HasSubstr("still fails"));
}

Fleet merge_fleet(const std::vector<Result>& runs, const std::vector<DamagedRun>& damaged,
                  const Expectation& expected) {
  Fleet fleet;
  for (const Result& run : runs) add_run(fleet, run);
  fleet.damaged = damaged;
  judge_fleet(fleet, expected);
  return fleet;
}

TEST(Fleets, ListTheWorstCardFirstAndNameTheSlowOne) {
  const Fleet fleet = merge_fleet({node_reading_at("a", 200), node_reading_at("b", 150), node_reading_at("c", 201),
                                   node_reading_at("d", 199, {wrong_bit(3)})},
                                  {}, {});
  EXPECT_EQ(fleet.summary, "2 pass, 1 fail, 1 degraded on 4 nodes.");
  EXPECT_EQ(fleet.cards.at(0).host, "d");
  EXPECT_THAT(fleet.cards[0].action(), HasSubstr("return the card"));
  for (const FleetCard& card : fleet.cards) EXPECT_EQ(card.outliers.empty(), card.host != "b") << card.host;
}

TEST(Fleets, LetNoRepeatedOrDamagedRunStandInForAMissingCard) {
  const Result node = node_reading_at("a", 200);
  const Fleet twice = merge_fleet({node, node}, {}, {.gpus = 2, .nodes = {}, .gpus_per_node = {}});
  EXPECT_EQ(twice.verdict, Verdict::fail);
  EXPECT_THAT(transformed(twice.missing, &NodeProblem::text), ElementsAre("only 1 of 2 GPUs reported"));
  EXPECT_EQ(merge_fleet({node}, {{"b", "it is empty"}}, {}).verdict, Verdict::incomplete);
}

}  // namespace

}  // namespace vramwalk::test
