#include "judge/grid.h"

#include <gmock/gmock.h>

#include <functional>

#include "judge/grid_history.h"
#include "probes/memory/rig/cell_plan.h"
#include "probes/memory/rig/cell_tests.h"

namespace vramwalk {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

// Where a buffer first faults in a pattern, if it does.
using Defect = std::function<std::optional<u64>(u64 bytes, const AccessPattern& pattern)>;

// Goes on from `history` to the next fault, as one worker does. Says whether it came to the end.
bool walk_on(GridHistory& history, const Defect& defect) {
  TrialResult known;
  history.report_to(known);
  for (const u64 bytes : size_steps(24 * kGiB)) {
    for (const AccessPattern& pattern : kAccessPatterns) {
      const CellPlan plan = plan_cell(known.memory.grid, true, bytes, pattern.name);
      if (plan == CellPlan::done) continue;
      const auto offset = plan == CellPlan::skip ? std::nullopt : defect(bytes, pattern);
      if (offset) {
        const bool searches = plan == CellPlan::search;
        history.add_fault(
            {bytes, pattern.name, 24 * kGiB, searches, searches ? std::optional(AccessKind::reads) : std::nullopt},
            {.kind = FindingKind::fault, .range = {*offset, *offset + 1}}, "error 700", {0, 24 * kGiB});
        return false;
      }
      history.add({{bytes, pattern.name, plan == CellPlan::skip ? CellStatus::skipped : CellStatus::right}});
    }
  }
  return true;
}

std::vector<std::string> findings_of(const Defect& defect, u64 expected_faults) {
  GridHistory history;
  while (!walk_on(history, defect) && history.fault_count() < 100) {
  }
  EXPECT_EQ(history.fault_count(), expected_faults);
  return transformed(history.findings(), &Finding::message);
}

std::optional<u64> from(u64 offset, u64 bytes) { return bytes > offset ? std::optional(offset) : std::nullopt; }

TEST(GridFaults, AreOneSentenceAfterAFewFaults) {
  const auto narrow = [](u64 bytes, const AccessPattern& pattern) {
    return pattern.width < 4 ? from(3584 * kMiB, bytes) : std::nullopt;
  };
  EXPECT_THAT(findings_of(narrow, 4), ElementsAre("1- and 2-byte reads fault from 3.5 GiB on (error 700)"));
  const auto any = [](u64 bytes, const AccessPattern&) { return from(4 * kGiB, bytes); };
  EXPECT_THAT(findings_of(any, 3), ElementsAre(StartsWith("plain sequential reads fault from 4 GiB on")));
  const auto scattered = [](u64 bytes, const AccessPattern& pattern) {
    return pattern.is_streamed() ? std::nullopt : from(0, bytes);
  };
  EXPECT_THAT(findings_of(scattered, 11),
              ElementsAre(StartsWith(
                  "1-, 2-, 4-, 8-, 16-byte, strided (128 B, 4 KiB, 4 MiB) and random reads fault at every size")));
}

TEST(GridFaults, TellASizeFromAnOffset) {
  const auto large = [](u64 bytes, const AccessPattern& pattern) {
    return pattern.order == AccessOrder::random && bytes > 8 * kGiB ? from(0, bytes) : std::nullopt;
  };
  EXPECT_THAT(findings_of(large, 3), ElementsAre(StartsWith("random reads fault in buffers from 8 GiB + 4 KiB on")));
  const auto ragged = [](u64 bytes, const AccessPattern& pattern) {
    return pattern.width == 8 && bytes == (2 * kGiB) + (4 * kKiB) ? from(2 * kGiB, bytes) : std::nullopt;
  };
  EXPECT_THAT(findings_of(ragged, 2),
              ElementsAre(StartsWith("8-byte reads fault in buffers of 2 GiB + 4 KiB, though not in larger ones")));
}

TEST(GridFaults, InTheFirstCellDoNotShrinkTheWalk) {
  GridHistory history;
  walk_on(history, [](u64 bytes, const AccessPattern&) { return from(0, bytes); });
  TrialResult known;
  history.report_to(known);
  EXPECT_EQ(known.memory.largest_buffer_bytes, 24 * kGiB);
}

TEST(GridFaults, AreSoughtOnlyInTheRoundThatWasResumed) {
  const GridCells grid{{kMiB, "width-1", CellStatus::fault, 0, CellFault{}}};
  EXPECT_EQ(plan_cell(grid, true, kMiB, "width-1"), CellPlan::search);
  EXPECT_EQ(plan_cell(grid, false, kMiB, "width-1"), CellPlan::test);
}

TEST(GridClues, NameOnlyAPatternThatIsWrongInEveryLargerBuffer) {
  const auto clue_with = [](const std::vector<u64>& wrong_sizes) {
    GridCells grid;
    for (const u64 bytes : size_steps(8 * kMiB)) {
      grid.push_back({bytes, kSequential, CellStatus::right});
      grid.push_back({bytes, "width-2", includes(wrong_sizes, bytes / kMiB) ? CellStatus::wrong : CellStatus::right});
    }
    return wrong_pattern_clue(grid);
  };
  EXPECT_EQ(clue_with({4, 8}), "In the walk, only 2-byte accesses went wrong, in buffers from 4 MiB on.");
  EXPECT_EQ(clue_with({2, 8}), std::nullopt);
  EXPECT_EQ(clue_with({8}), std::nullopt);
}

TEST(GridWindows, CoverTheStartEachBoundaryAndTheEnd) {
  const u64 end = 3600 * kMiB;
  EXPECT_THAT(windows_in({0, end}, boundaries_up_to(24 * kGiB), 64 * kMiB),
              ElementsAre(Range{0, 64 * kMiB}, Range{2016 * kMiB, 2080 * kMiB}, Range{end - (64 * kMiB), end}));
  EXPECT_THAT(windows_in({0, kMiB}, {}, 64 * kMiB), ElementsAre(Range{0, kMiB}));
}

}  // namespace
}  // namespace vramwalk
