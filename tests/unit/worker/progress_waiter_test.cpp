#include "worker/progress_waiter.h"

#include <gtest/gtest.h>

#include <thread>

namespace vramwalk {
namespace {

// Whether a wait ends well while the tests keep saying this, with so many more bytes each time.
bool is_confirmed_by(Progress progress, u64 more_bytes, std::chrono::milliseconds patience) {
  ProgressWaiter waiter;
  const std::jthread tests([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); progress.moved_bytes += more_bytes) {
      waiter.hear(progress);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
  return waiter.await(patience);
}

TEST(ProgressWaiter, NeedsFinishedWorkAndNoUnreportedError) {
  constexpr std::chrono::milliseconds kBrief{50};
  Progress progress;
  EXPECT_TRUE(is_confirmed_by(progress, kMiB, std::chrono::minutes(1)));
  EXPECT_FALSE(is_confirmed_by(progress, 0, kBrief));
  progress.is_diagnosing = true;
  EXPECT_FALSE(is_confirmed_by(progress, kMiB, kBrief));
}

}  // namespace
}  // namespace vramwalk
