#pragma once

#include <vector>

#include "core/random.h"

namespace vramwalk {

// Drivers hand out larger allocations in pages of this size.
inline constexpr u64 kDriverPageBytes = 2 * kMiB;

// About `count` unlike sizes, in whole pages but for the last, that add up to `total`. Each is below the
// 1 GiB that every back end can allocate.
inline std::vector<u64> mixed_sizes(u64 total, u64 count, Random& random) {
  const u64 mean_pages = std::max<u64>(1, std::min(total / count, kGiB / 2) / kDriverPageBytes);
  std::vector<u64> sizes;
  for (; total > 0; total -= sizes.back())
    sizes.push_back(std::min(total, (1 + random.below((2 * mean_pages) - 1)) * kDriverPageBytes));
  return sizes;
}

}  // namespace vramwalk
