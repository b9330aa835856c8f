#include "probes/test_clock.h"

#include <utility>

namespace vramwalk {
namespace {

// A thread looks at the clock this often, so a far longer gap is a suspension and not a long launch.
constexpr auto kTick = std::chrono::milliseconds(10);

// So much of a gap counts: the device has about this much work queued, with which it goes on.
constexpr double kLongestGap = 0.05;

}  // namespace

TestClock::TestClock()
    : ticker_([this](const std::stop_token& stop) {
        // A wait that a stop interrupts can hang on Windows, by the bug that base/barrier.h names.
        while (!stop.stop_requested()) {
          std::this_thread::sleep_for(kTick);
          const std::scoped_lock lock(mutex_);
          if (!is_paused_) advance();
        }
      }) {}

void TestClock::start_at(double seconds) {
  const std::scoped_lock lock(mutex_);
  since_last_ = {};
  seconds_ = seconds;
  is_started_ = true;
}

double TestClock::seconds() {
  const std::scoped_lock lock(mutex_);
  advance();
  return seconds_;
}

void TestClock::pause_for(const std::function<void()>& wait) {
  std::unique_lock lock(mutex_);
  advance();
  is_paused_ = true;
  lock.unlock();
  wait();
  lock.lock();
  advance();
  is_paused_ = false;
}

void TestClock::advance() {
  const double gap = std::exchange(since_last_, {}).seconds();
  if (is_started_) seconds_ += std::min(gap, kLongestGap);
}

}  // namespace vramwalk
