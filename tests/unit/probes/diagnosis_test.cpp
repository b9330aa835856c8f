#include <gmock/gmock.h>

#include "base/random.h"
#include "judge/clues.h"
#include "judge/corruption.h"
#include "judge/fault_history.h"
#include "scheduler/recovery.h"

namespace vramwalk {
namespace {

// Plays the workers' part. Returns the first piece that faults.
std::optional<Range> search_until_fault(const Recovery& recovery, const std::vector<Range>& traps,
                                        FaultHistory& history) {
  constexpr u64 kPiece = 2 * kMiB;
  for (const FaultSearchRange& each : recovery.fault_search) {
    for (u64 done = 0; done < each.range.size(); done += kPiece) {
      const u64 begin = each.descending ? each.range.end - done - kPiece : each.range.begin + done;
      const Range piece{begin, begin + kPiece};
      if (any_overlaps(traps, piece)) return piece;
      history.add_clean({piece});
    }
  }
  return std::nullopt;
}

TEST(Narrowing, EndsWithEveryTrapAvoidedAndOnlyTrapsBlamed) {
  Random random(1);
  constexpr Range kCard{0, 512 * kMiB};
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Range> traps;
    for (u64 count = 1 + random.below(2); count > 0; --count) {
      const u64 begin = random.below(kCard.end);
      traps.push_back(kCard.clipped_to({begin, begin + 4 + (random.below(256 * kMiB) >> random.below(10))}));
    }
    FaultHistory history;
    const u64 batch = round_down(traps[0].begin, 64 * kMiB);
    history.add_fault({.kind = FindingKind::fault, .range = {batch, batch + (64 * kMiB)}, .test = "march"});
    Recovery recovery;
    for (u64 restarts = 0;; ++restarts) {
      ASSERT_LT(restarts, FaultHistory::kMaxRestarts);
      recovery = plan_fault_search(history, kCard, restarts);
      const auto piece = search_until_fault(recovery, traps, history);
      if (!piece) break;
      history.add_fault({.kind = FindingKind::fault, .range = *piece, .test = kNarrowingName});
    }
    ASSERT_THAT(without(traps, recovery.avoid), ::testing::IsEmpty());
    for (const Finding& fault : history.findings(true)) {
      EXPECT_TRUE(any_overlaps(traps, {fault.range.begin, fault.range.begin + (2 * kMiB)}));
      EXPECT_TRUE(any_overlaps(traps, {fault.range.end - (2 * kMiB), fault.range.end}));
      EXPECT_EQ(fault.intermittent, false);
    }
  }
}

TEST(Narrowing, PlacesAFaultThatOnlyOneTestProvokes) {
  FaultHistory history;
  history.add_fault({.kind = FindingKind::fault, .range = {0, kGiB}, .test = "atomics"});
  history.add_clean({{0, 4 * kGiB}});
  history.add_fault({.kind = FindingKind::fault, .range = {32 * kMiB, 48 * kMiB}, .test = "atomics"});
  const std::vector<Finding> findings = history.findings(true);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].range, (Range{32 * kMiB, 48 * kMiB}));
  EXPECT_EQ(findings[0].test, "atomics");
}

TEST(Narrowing, SaysWhereAFaultMovedOrMayHave) {
  const auto messages_after = [](const std::vector<u64>& faulting_mib) {
    FaultHistory history;
    history.add_fault({.kind = FindingKind::fault, .range = {0, 64 * kMiB}, .test = "march"});
    history.add_clean({{0, kGiB}});
    for (const u64 mib : faulting_mib)
      history.add_fault({.kind = FindingKind::fault, .range = {mib * kMiB, (mib + 2) * kMiB}, .test = kNarrowingName});
    return transformed(history.findings(true), [](const Finding& fault) { return fault.message; });
  };
  using ::testing::ElementsAre;
  using ::testing::HasSubstr;
  const auto stays = ::testing::Not(HasSubstr("moved"));
  const auto may_have_moved = HasSubstr("may be another of these faults that moved");
  EXPECT_THAT(messages_after({40}), ElementsAre(stays));
  EXPECT_THAT(messages_after({100}), ElementsAre(HasSubstr("the fault moved"), stays));
  EXPECT_THAT(messages_after({40, 100}), ElementsAre(may_have_moved, may_have_moved));
}

TEST(Periods, AreFoundWhereTheyAreAndNowhereElse) {
  Random random(2);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<u64> anywhere(6 + random.below(30));
    for (u64& at : anywhere) at = 4 * random.below(kGiB >> (trial % 20));
    ASSERT_FALSE(find_period(anywhere)) << trial;
  }
  std::vector<u64> striped(30);
  std::vector<u64> spaced(20);
  for (u64& at : striped) at = (random.below(10000) * 2048) + 768 + (4 * random.below(64));
  for (u64& at : spaced) at = (random.below(10000) * 4096) + 36;
  EXPECT_EQ(find_period(striped).value_or(Period{}).period, 2048);
  EXPECT_EQ(find_period(striped).value_or(Period{}).stripe, (Range{768, 1024}));
  EXPECT_EQ(find_period(spaced).value_or(Period{}).period, 4096);
}

TEST(Clues, GiveOnlyAPeriodThatSurvivesTheOrderOfPages) {
  Random random(1);
  // One channel of twelve, in so many pages that lie anywhere in the card.
  const auto period_in = [&](u64 pages, u64 errors_in_each) {
    std::vector<u64> positions;
    for (u64 page = 0; page < pages; ++page) {
      const u64 address = random.below(1000) * 2 * kMiB;
      for (u64 error = 0; error < errors_in_each; ++error) {
        const u64 in_page = round_up(address + random.below(kMiB), 3072) + (4 * random.below(64)) - address;
        positions.push_back((page * 2 * kMiB) + in_page);
      }
    }
    return find_period(positions).value_or(Period{1, {}});
  };
  EXPECT_EQ(period_in(8, 4).period, 3072);
  const Period sparse = period_in(32, 1);
  EXPECT_EQ(sparse.period, 0);
  EXPECT_EQ(sparse.stripe.size(), 256);
}

TEST(Clues, PointToTheDriverWhereErrorsBeginAtFourGibibytes) {
  const auto clues_at = [](u64 begin) {
    BadRange bad{.range = {begin, begin + kGiB}, .errors = kGiB / 4, .samples = {{begin, 1, 2}}};
    bad.bit_errors.fill(1);
    return find_clues({bad}, 8 * kGiB, 8 * kGiB);
  };
  EXPECT_THAT(clues_at(4 * kGiB), ::testing::ElementsAre(::testing::HasSubstr("driver")));
  EXPECT_THAT(clues_at(3 * kGiB), ::testing::IsEmpty());
}

TEST(BadRanges, OfOneDefectAreReconciled) {
  const auto signatures = [](Signature first, Signature second) {
    std::vector<BadRange> errors(2, BadRange::of_word({64, 0, 1}));
    errors[0].signature = first;
    errors[1].signature = second;
    std::vector<Signature> left;
    for (const BadRange& bad : reconcile(errors)) left.push_back(bad.signature);
    return left;
  };
  EXPECT_EQ(signatures(Signature::disturbed, Signature::retention), std::vector{Signature::retention});
  EXPECT_EQ(signatures(Signature::unknown, Signature::transient), std::vector{Signature::transient});
  EXPECT_EQ(signatures(Signature::stuck, Signature::alias).size(), 2);
}

}  // namespace
}  // namespace vramwalk
