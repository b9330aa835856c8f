#pragma once

#include <functional>
#include <limits>
#include <mutex>
#include <optional>
#include <thread>

#include "base/stopwatch.h"
#include "base/units.h"

namespace vramwalk {

// Thrown between passes once the time is used up.
struct OutOfTime : std::exception {};

// Counts time under test. It stands still while the worker is suspended, or waits for a supervisor that is.
class TestClock {
 public:
  TestClock();

  void start_at(double seconds);
  [[nodiscard]] double seconds();

  // Runs `wait`, of whose time only a moment counts.
  void pause_for(const std::function<void()>& wait);

  void stop_at(double seconds) { deadline_ = seconds; }
  void throw_if_out_of_time() {
    if (seconds() >= deadline_) throw OutOfTime();
  }
  // A wait or a load that is to last so long, shortened to fit a short run.
  [[nodiscard]] double phase_seconds(double wanted) const { return std::min(wanted, longest_phase_); }
  void limit_phases(double seconds) { longest_phase_ = seconds; }

 private:
  void advance();

  double deadline_ = std::numeric_limits<double>::infinity();
  double longest_phase_ = kMaxSeconds;
  std::mutex mutex_;
  Stopwatch since_last_;
  double seconds_ = 0;
  bool is_started_ = false;
  bool is_paused_ = false;
  std::jthread ticker_;
};

}  // namespace vramwalk
