#include "probes/progress_emitter.h"

#include <gtest/gtest.h>

namespace vramwalk {
namespace {

// The share of the run that is done once its only test has moved so much, at that time.
double done_after(const PlannedWork& work, u64 bytes, double seconds) {
  double done = -1;
  ProgressEmitter emitter([&](const Event& event) { done = std::get<Progress>(event).done; },
                          [] { return std::nullopt; });
  emitter.begin_test("traffic", 1, work);
  emitter.clock().start_at(seconds);
  emitter.count_traffic(bytes, 0);
  emitter.heartbeat();
  return done;
}

TEST(ProgressOfARun, FollowsTheBytesOfATest) { EXPECT_DOUBLE_EQ(done_after({.share = 1, .bytes = 400}, 100, 0), 0.25); }

TEST(ProgressOfARun, FollowsTheTimeOfALoadOnAFastCard) {
  EXPECT_NEAR(done_after({.share = 1, .bytes = 400, .seconds = 1e6}, kGiB, 0.5e6), 0.5, 0.01);
}

}  // namespace
}  // namespace vramwalk
