// Tests on a single allocation, for which the arena is given up.
#pragma once

#include <set>

#include "base/range.h"
#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

u64 find_largest_buffer(MemoryContext& context);

// Takes a buffer of the step's size, fills, checksums and times it, runs `more` on its tested range, and reports the
// step.
void try_size(MemoryContext& context, SizeTried tried, const std::function<void(Range)>& more = [](Range) {});

// Powers of two up to 1 GiB; then just below, across and above each boundary; then the largest.
// The boundaries are 3.5 GiB, and 2^31 and 2^32 elements of every width, which are the powers of two from 2 GiB on.
inline std::set<u64> size_steps(u64 largest) {
  std::set<u64> steps{largest};
  std::set<u64> boundaries{3584 * kMiB};
  for (u64 bytes = kMiB; bytes <= 2 * largest; bytes *= 2) (bytes <= kGiB ? steps : boundaries).insert(bytes);
  for (const u64 boundary : boundaries)
    steps.insert({boundary - (2 * kMiB), boundary + (4 * kKiB), boundary + (64 * kMiB)});
  steps.erase(steps.upper_bound(largest), steps.end());
  return steps;
}

}  // namespace vramwalk
