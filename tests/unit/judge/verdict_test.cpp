#include <gmock/gmock.h>

#include "judge/run_history.h"
#include "judge/slowness.h"
#include "unit/recorded_run.h"

namespace vramwalk {
namespace {

using ::testing::HasSubstr;

std::vector<Event> passing() {
  Progress progress{"march", "", std::nullopt, 1, 1, 0, {{0, kGiB}}};
  progress.in_both_polarities = progress.tested;
  return {ArenaTaken{"ptx", kGiB, 0, kGiB, {0, kGiB}}, TestFinished{"march"}, progress, WorkerFinished{}};
}

std::vector<Event> passing_but(const Event& extra) {
  std::vector<Event> events = passing();
  events.push_back(extra);
  return events;
}

Result result_of(const std::vector<std::vector<Event>>& devices) {
  RunHistory history;
  history.add({0, "", RunStarted{}});
  int ordinal = 0;
  for (const std::vector<Event>& events : devices) {
    const DeviceInfo info{.backend = "cuda", .ordinal = ordinal++, .memory_bytes = kGiB};
    history.add({0, info.id(), TrialPlanned{{info}, info.id(), "quick", {"march"}}});
    history.add({0, info.id(), TrialStarted{}});
    for (const Event& event : events) history.add({0, info.id(), event});
  }
  history.add({0, "", RunEnded{}});
  return history.result();
}

std::vector<SpeedBin> map_with(Range slow, double share) {
  std::vector<SpeedBin> bins;
  for (u64 at = 0; at < 4 * kGiB; at += 32 * kMiB) {
    const Range range{at, at + (32 * kMiB)};
    bins.push_back(range.overlaps(slow) ? SpeedBin{range, 190 * share, share, true} : SpeedBin{range, 190});
  }
  return bins;
}

TEST(Verdicts, APassNeedsEveryPieceOfProof) {
  EXPECT_EQ(result_of({passing()}).verdict, Verdict::pass);
  EXPECT_EQ(result_of({}).verdict, Verdict::incomplete);
  for (size_t dropped = 0; dropped < passing().size(); ++dropped) {
    std::vector<Event> events = passing();
    events.erase(events.begin() + static_cast<std::ptrdiff_t>(dropped));
    EXPECT_EQ(result_of({events}).verdict, Verdict::incomplete) << dropped;
  }
}

TEST(Verdicts, ADeathIsAFaultOnlyWithProof) {
  const auto verdict = [](Ending ending, std::optional<Range> in_flight, const char* output = "") {
    return result_of(
               {{passing().front(), Progress{"march", "", in_flight, 1, 0, 0, {}}, WorkerEnded{ending, "", output}}})
        .verdict;
  };
  EXPECT_EQ(verdict(Ending::aborted, Range{0, 4}), Verdict::fail);
  EXPECT_EQ(verdict(Ending::aborted, std::nullopt), Verdict::incomplete);
  EXPECT_EQ(verdict(Ending::aborted, std::nullopt, "Memory access fault by GPU node-1"), Verdict::fail);
  for (const Ending ending : {Ending::killed, Ending::exited, Ending::silent, Ending::stopped}) {
    EXPECT_EQ(verdict(ending, Range{0, 4}), Verdict::incomplete);
  }
  EXPECT_EQ(result_of({passing_but(WorkerEnded{Ending::aborted, "", ""})}).verdict, Verdict::pass) << "it had finished";
}

TEST(Verdicts, TheWorstDeviceStands) {
  const auto failing = passing_but(ErrorsFound{{BadRange::of_word({0, 0, 1})}});
  const auto incomplete = passing_but(Problem{"x"});
  const auto degraded = passing_but(SpeedsMeasured{map_with({0, kMiB}, 0.5)});
  EXPECT_EQ(result_of({passing(), degraded}).verdict, Verdict::degraded);
  EXPECT_EQ(result_of({incomplete, degraded}).verdict, Verdict::incomplete);
  const Result all = result_of({incomplete, failing, degraded, passing()});
  EXPECT_EQ(all.verdict, Verdict::fail);
  EXPECT_EQ(all.summary,
            "of 4 devices, 1 failed (cuda:1), 1 not fully tested (cuda:0), 1 degraded (cuda:2), 1 passed.");
}

TEST(Verdicts, OnlyTheGtx970sOwnSegmentIsExcused) {
  const auto excused = [](const char* name, Range slow, double share) {
    return find_slow_ranges({.backend = "cuda", .name = name}, map_with(slow, share)).at(0).verdict == Verdict::pass;
  };
  const Range unaligned{1001 * kMiB, 1513 * kMiB};
  EXPECT_TRUE(excused("NVIDIA GeForce GTX 970", unaligned, 0.143));
  EXPECT_FALSE(excused("GeForce GTX 970M", unaligned, 0.143));
  EXPECT_FALSE(excused("GeForce GTX 970", {1001 * kMiB, 1540 * kMiB}, 0.143));
  EXPECT_FALSE(excused("GeForce GTX 970", unaligned, 0.05));
  EXPECT_FALSE(excused("GeForce GTX 970", unaligned, 0.5));
}

TEST(Verdicts, FollowTheHealthOfACardThatGivesNoVbios) {
  const auto with_lanes = [](u64 lanes) {
    HealthRead read;
    read.health.link_width = lanes;
    return read;
  };
  EXPECT_EQ(test::result_with({with_lanes(16), with_lanes(4)}).trials.at(0).telemetry.health.link_width, 4);
}

}  // namespace
}  // namespace vramwalk
