#pragma once

#include "model/event.h"

namespace vramwalk {

// Decides when a worker has been quiet for too long. Only time with work in flight can make a hang.
class Watchdog {
 public:
  Watchdog(double hang_timeout, double setup_timeout) : hang_timeout_(hang_timeout), setup_timeout_(setup_timeout) {}

  // A note or a finding can come while work is in flight. The worker's last words cannot.
  void heard(const Event& event) {
    const auto* const problem = std::get_if<Problem>(&event);
    if (holds_any<DeviceFailed, WorkerFinished>(event) || (problem != nullptr && problem->blocks_fallback))
      in_flight_ = false;
    if (const auto* progress = std::get_if<Progress>(&event)) in_flight_ = progress->in_flight.has_value();
    working_ = 0;
    waiting_ = 0;
  }

  [[nodiscard]] double quiet_seconds() const { return working_ + waiting_; }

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
