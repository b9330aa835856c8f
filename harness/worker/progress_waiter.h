#pragma once

#include <condition_variable>
#include <mutex>

#include "model/event.h"

namespace vramwalk {

// Lets one thread wait for the tests on another to get further.
class ProgressWaiter {
 public:
  void hear(const Event& event) {
    const auto* const progress = std::get_if<Progress>(&event);
    if (progress == nullptr) return;
    const std::scoped_lock lock(mutex_);
    moved_bytes_ = progress->moved_bytes;
    may_hide_failure_ = progress->is_diagnosing && progress->errors == 0;
    changed_.notify_all();
  }

  // Says whether the card finished more work in that time, and any first error in it has been reported.
  bool await(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    const u64 before = moved_bytes_;
    return changed_.wait_for(lock, patience, [&] { return moved_bytes_ > before && !may_hide_failure_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  u64 moved_bytes_ = 0;
  bool may_hide_failure_ = false;
};

}  // namespace vramwalk
