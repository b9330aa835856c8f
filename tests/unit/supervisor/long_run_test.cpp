// Ten hours of burn-in, by a clock that the test supplies.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include "base/random.h"
#include "judge/run_history.h"
#include "store/record_json.h"
#include "supervisor/journal_throttle.h"

namespace vramwalk {
namespace {

size_t heap_bytes() {
#ifdef _WIN32
  size_t bytes = 0;
  for (_HEAPINFO block{}; ::_heapwalk(&block) == _HEAPOK;) bytes += block._useflag == _USEDENTRY ? block._size : 0;
  return bytes;
#elif __GLIBC_MINOR__ < 33
  return static_cast<size_t>(::mallinfo().uordblks);
#else
  return ::mallinfo2().uordblks;
#endif
}

class TenHours : public ::testing::Test {
 protected:
  static constexpr int kHours = 10;
  static constexpr Range kArena{0, 80 * kGiB};

  TenHours() {
    history.add({0, "cuda:0", TrialPlanned{{{.backend = "cuda", .memory_bytes = 80 * kGiB}}, "cuda:0"}});
    throttle.add(TrialStarted{}, 0);
  }

  // As a worker speaks in the traffic phase, which says most.
  void pass_hour(double gbps) {
    for (int tick = 0; tick < 2 * 3600; ++tick) {
      now += 0.5;
      const auto moved = static_cast<u64>(now * 3e12);
      throttle.add(Progress{"traffic", "", Range{79 * kGiB, 80 * kGiB}, 2, 0.123456789, moved, {kArena}}, now);
      throttle.add(SensorsRead{{71, std::nullopt, 78, 612.345, 1980, 2619, {kPowerCap}, 0}}, now);
      if (tick % 2 == 0) throttle.add(LoadMeasured{gbps * (1 - ratio(random.below(300), 10000))}, now);
      throttle.tick(now);
    }
  }

  double now = 0;
  u64 journal_bytes = 0;
  Random random{6};
  RunHistory history;
  JournalThrottle throttle{[this](const Event& event) {
    journal_bytes += encode(Record{now, "cuda:0", event}).size();
    history.add({now, "cuda:0", event});
  }};
};

TEST_F(TenHours, KeepMemoryFlatAndTheJournalSmall) {
  pass_hour(2900);
  const size_t after_one_hour = heap_bytes();
  for (int hour = 1; hour < kHours; ++hour) pass_hour(hour < 7 ? 2900 : 2610);
  const size_t at_end = heap_bytes();
  fmt::print("Journal: {} an hour. Heap: {} after one hour, {} after ten.\n", format_bytes(journal_bytes / kHours),
             format_bytes(after_one_hour), format_bytes(at_end));
  EXPECT_LT(journal_bytes, 5 * kMiB * kHours);
  EXPECT_LT(at_end, after_one_hour + (256 * kKiB));

  const TrialResult card = history.result().trials.at(0);
  EXPECT_LE(card.telemetry.timeline.size(), Timeline::kMostPoints);
  ASSERT_EQ(card.findings.size(), 1) << "the rate fell by 10%";
  EXPECT_EQ(card.findings[0].kind, FindingKind::rate_drop);
  EXPECT_NEAR(card.findings[0].first_seen.value_or(Moment{}).seconds, 7 * 3600, 600);
}

}  // namespace
}  // namespace vramwalk
