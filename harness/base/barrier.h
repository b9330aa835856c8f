#pragma once

#include <condition_variable>
#include <mutex>

#include "base/range.h"

namespace vramwalk {

// As std::barrier. That of GCC 12 can miss a wake-up on Windows (its bug 106183), which would look like a hang.
class Barrier {
 public:
  explicit Barrier(u32 threads) : threads_(threads) {}

  void arrive_and_wait() {
    std::unique_lock lock(mutex_);
    const u64 phase = phase_;
    if (++arrived_ < threads_) {
      opened_.wait(lock, [&] { return phase_ != phase; });
      return;
    }
    arrived_ = 0;
    ++phase_;
    lock.unlock();
    opened_.notify_all();
  }

  // One thread fewer takes part. The caller does, and has not yet arrived.
  void drop_one() {
    const std::scoped_lock lock(mutex_);
    --threads_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  u32 threads_;
  u32 arrived_ = 0;
  u64 phase_ = 0;
};

}  // namespace vramwalk
