#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "core/stopwatch.h"

namespace vramwalk {

// Counts time under test. It stands still while the worker is suspended, or waits for a supervisor that is.
class TestClock {
 public:
  TestClock();

  void start_at(double seconds);
  [[nodiscard]] double seconds();

  // Runs `wait`, of whose time only a moment counts.
  void pause_for(const std::function<void()>& wait);

 private:
  void advance();

  std::mutex mutex_;
  std::condition_variable_any stopping_;
  Stopwatch since_last_;
  double seconds_ = 0;
  bool is_started_ = false;
  bool is_paused_ = false;
  std::jthread ticker_;
};

}  // namespace vramwalk
