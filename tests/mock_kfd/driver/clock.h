#pragma once

#include <atomic>

#include "base/range.h"

namespace vramwalk::mock_kfd {

// The cards' time. It passes only by what the engines do, so timings do not depend on the host's load.
class Clock {
 public:
  static constexpr u64 kTicksPerSecond = 100'000'000;

  [[nodiscard]] u64 ticks() const { return ticks_; }

  // The runtime divides by the difference of two readings, so no two may be the same.
  u64 next_tick() { return ++ticks_; }

  void pass_packet(u64 bytes_moved) { ticks_ += kPacketTicks + (bytes_moved / kBytesPerTick); }

 private:
  static constexpr u64 kPacketTicks = 50;
  // 50 GB/s, of the 64 that with-cards gives as the peak.
  static constexpr u64 kBytesPerTick = 500;

  // The runtime takes a timestamp of 0 for none.
  std::atomic<u64> ticks_ = kTicksPerSecond;
};

}  // namespace vramwalk::mock_kfd
