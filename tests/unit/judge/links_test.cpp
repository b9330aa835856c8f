// Which pairs are tested when, and what their rates and the state of a link come to.
#include <gmock/gmock.h>

#include "judge/links.h"
#include "model/link.h"
#include "scheduler/planning.h"
#include "scheduler/scheduler.h"
#include "unit/recorded_run.h"

namespace vramwalk::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Measurement rate_to(const std::string& peer, double gbps) {
  return {peer == kHostPeer ? transfers::kDownload : transfers::kCopy,
          gbps,
          {},
          kGbps,
          {{kPeerLabel, peer}, {kPathLabel, kDirect}}};
}

std::vector<TrialResult> cards_with(int count, const std::function<double(int from, int to)>& gbps) {
  std::vector<TrialResult> cards;
  for (int from = 0; from < count; ++from) {
    TrialResult& card = cards.emplace_back();
    card.info = RecordedRun::card(from);
    for (int to = 0; to < count; ++to) {
      if (to != from) card.measurements.push_back(rate_to(RecordedRun::card(to).id(), gbps(from, to)));
    }
  }
  return cards;
}

std::vector<std::string> slow_links_in(std::vector<TrialResult> cards) {
  compare_links(cards);
  std::vector<std::string> slow;
  for (const TrialResult& card : cards) {
    for (const Finding& finding : card.findings) slow.push_back(card.info.id() + " to " + finding.subject.peer);
  }
  return slow;
}

TEST(LinkRates, ThatDifferByDesignAreNoFinding) {
  const auto two_sockets = [](int from, int to) { return from / 4 == to / 4 ? 25 : 10; };
  const auto bridged_pairs = [](int from, int to) { return from / 2 == to / 2 ? 250 : 25; };
  const auto mostly_doubled = [](int from, int to) { return (from ^ to) == 3 ? 24 : 48; };
  EXPECT_THAT(slow_links_in(cards_with(5, two_sockets)), IsEmpty());
  EXPECT_THAT(slow_links_in(cards_with(8, two_sockets)), IsEmpty());
  EXPECT_THAT(slow_links_in(cards_with(3, bridged_pairs)), IsEmpty());
  EXPECT_THAT(slow_links_in(cards_with(4, mostly_doubled)), IsEmpty());
}

TEST(LinkRates, FarBelowTheirLikeAreAFindingUnlessASlotIsNarrow) {
  std::vector<TrialResult> cards = cards_with(8, [](int from, int to) { return from == 2 && to == 5 ? 12 : 25; });
  EXPECT_THAT(slow_links_in(cards), ElementsAre("cuda:2 to cuda:5"));
  cards[5].telemetry.health.link_width = 8;
  cards[5].telemetry.health.full_link_width = 16;
  EXPECT_THAT(slow_links_in(cards), IsEmpty());
}

TEST(LinkRates, AreJudgedThoughAnotherLinkHasNoRate) {
  std::vector<TrialResult> cards = cards_with(3, [](int from, int to) { return from + to == 3 ? 10 : 25; });
  cards[2].measurements.erase(cards[2].measurements.begin());
  EXPECT_THAT(slow_links_in(cards), ElementsAre("cuda:1 to cuda:2", "cuda:2 to cuda:1"));
}

TEST(LinkRates, ThroughTheHostAreAFindingOnlyBesideAFabric) {
  const auto with_one_cut_off = [](double gbps) {
    std::vector<TrialResult> cards = cards_with(4, [&](int from, int to) { return from == 3 || to == 3 ? 10 : gbps; });
    for (TrialResult& card : cards) {
      for (Measurement& rate : card.measurements) rate.labels[kPathLabel] = rate.value < gbps ? kThroughHost : kDirect;
    }
    return cards;
  };
  EXPECT_THAT(slow_links_in(with_one_cut_off(25)), IsEmpty());
  EXPECT_THAT(slow_links_in(with_one_cut_off(370)),
              ElementsAre("cuda:3 to cuda:0", "cuda:3 to cuda:1", "cuda:3 to cuda:2"));
}

TEST(LinkRates, ToTheHostAreComparedOnlyBetweenLikeSlots) {
  std::vector<TrialResult> cards = cards_with(3, [](int, int) { return 25; });
  for (TrialResult& card : cards) card.measurements.push_back(rate_to(kHostPeer, card.info.ordinal == 1 ? 6 : 25));
  EXPECT_THAT(slow_links_in(cards), ElementsAre("cuda:1 to host"));

  Health& health = cards[1].telemetry.health;
  health.link_generation = 4;
  health.link_width = health.slot_link_width = 4;
  health.full_link_width = 16;
  EXPECT_THAT(slow_links_in(cards), IsEmpty());
  judge_host_link(cards[1]);
  EXPECT_THAT(cards[1].findings, IsEmpty());
  EXPECT_THAT(cards[1].notes, ElementsAre(::testing::HasSubstr("4 of the card's 16 lanes")));
}

TEST(Pairs, OfEightCardsAreEachTestedOnceInSevenTurns) {
  std::vector<DeviceInfo> devices;
  while (devices.size() < 8) devices.push_back(RecordedRun::card(static_cast<int>(devices.size())));
  Request request;
  request.suites = {{*std::ranges::find(built_in_suites(), "links", &SuiteSource::origin), {}}};
  request.environments = {{}};
  const Plan plan = plan_trials(request, devices, {});
  RecordedRun run;
  for (const TrialPlanned& trial : plan.trials) run.plan(trial);

  std::set<std::set<std::string>> tested;
  for (int turn = 0; turn < 8; ++turn) {
    std::set<std::string> busy;
    for (const std::string& card : plan.cards) {
      const auto next = next_job(run.history, card, busy);
      if (!next) continue;
      const std::vector<std::string> cards = run.history.cards_of(next->trial);
      busy.insert(cards.begin(), cards.end());
      tested.emplace(cards.begin(), cards.end());
      run.add(next->trial_name, next->opening);
    }
    EXPECT_EQ(busy.size(), 8) << turn;
  }
  EXPECT_EQ(tested.size(), 8 + 28) << "each card's link to the host takes the first turn";
  EXPECT_EQ(plan.trials.size(), tested.size());
}

}  // namespace
}  // namespace vramwalk::test
