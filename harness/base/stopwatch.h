#pragma once

#include <chrono>
#include <limits>

namespace vramwalk {

// Measures the time since it was made, on a clock that is never set back.
class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// It never passes unless it is given a time.
class Deadline {
 public:
  Deadline() = default;
  explicit Deadline(double seconds_from_now) : seconds_(seconds_from_now) {}

  [[nodiscard]] bool has_passed() const { return watch_.seconds() >= seconds_; }

 private:
  Stopwatch watch_;
  double seconds_ = std::numeric_limits<double>::infinity();
};

}  // namespace vramwalk
