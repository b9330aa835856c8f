// How much memory to take, and in what steps to walk it.
#pragma once

#include "model/job.h"

namespace vramwalk {

// Sizes and ranges are widened to this, which keeps every launch aligned for coalescing.
inline constexpr u64 kGranuleBytes = 4 * kKiB;

// So many times the last-level cache is touched between writing a word and checking it.
inline constexpr u64 kCacheMultiple = 4;
inline constexpr u64 kLeastCacheMultiple = 2;

// How a device's free memory is divided.
struct Budget {
  u64 headroom_bytes = 0;
  u64 arena_bytes = 0;
  u64 held_bytes = 0;    // the arena, and behind a small one the memory through which the cache is emptied
  u64 asked_bytes = 0;   // by --size or --range; zero where the user left it to us
  u64 sliver_bytes = 0;  // to stay free for the driver's own needs, and for tests that take no arena
};

// `most_bytes` holds unless the user has said how much to take.
Budget plan_budget(const Job& job, u64 free_bytes, u64 most_bytes = kMaxSize);

// For tests that need only a sample of the host's RAM, since taking all of a server's lasts minutes.
u64 sample_bytes_of(const DeviceInfo& device);

// How much of the host's available RAM a device that uses it leaves free.
u64 host_margin_for(const DeviceInfo& device, u64 available_bytes);

// All are powers of two, except the distance.
struct LaunchSizes {
  u64 launch_bytes = 0;
  u64 scattered_bytes = 0;  // that a launch of scattered accesses spans
  u64 bin_bytes = 0;
  u64 cache_distance = 0;
};

LaunchSizes plan_launch_sizes(const DeviceInfo& device, u64 held_bytes);

}  // namespace vramwalk
