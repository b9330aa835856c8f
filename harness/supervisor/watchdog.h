#pragma once

#include "model/event.h"

namespace vramwalk {

// Decides when a worker has been quiet for too long. Only time with work in flight can make a hang.
class Watchdog {
 public:
  Watchdog(double hang_timeout, double setup_timeout) : hang_timeout_(hang_timeout), setup_timeout_(setup_timeout) {}

  void heard(bool in_flight) {
    in_flight_ = in_flight;
    working_ = 0;
    waiting_ = 0;
  }

  std::optional<Ending> advance(double seconds, bool worker_suspended) {
    // The supervisor looks many times a second. A longer gap means that it, or the machine, was asleep.
    constexpr double kLongestGap = 0.25;
    (in_flight_ && !worker_suspended ? working_ : waiting_) += std::min(seconds, kLongestGap);
    if (working_ > hang_timeout_) return Ending::hung;
    if (waiting_ > setup_timeout_) return Ending::silent;
    return std::nullopt;
  }

 private:
  double hang_timeout_;
  double setup_timeout_;
  bool in_flight_ = false;
  double working_ = 0;
  double waiting_ = 0;
};

}  // namespace vramwalk
