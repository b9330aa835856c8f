// Narrow, strided and shuffled accesses.
#pragma once

#include "probes/rig/bench.h"

namespace vramwalk {

struct Access {
  u32 width = 0;
  u64 stride_bytes = 0;  // zero for a random permutation
};

// Writes and reads `range` in this way. The streaming check between the two places errors. Returns the rate of the
// reads.
double test_access(Bench& bench, const Access& access, Range range);

}  // namespace vramwalk
