// The host's side of the kernels that make narrow, strided and shuffled accesses.
#pragma once

#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// Every element of `bytes` once: `stride_bytes` apart, or with no stride in a random permutation.
kernels::Order order_over(u64 bytes, u32 width, u64 stride_bytes, u32 key);

// Runs all the accesses of `whole`, in as many launches as keep each one short. Returns their checksum and time.
Outcome run_scattered(MemoryContext& context, const Step& whole);

// The width of each access, and the order of their addresses.
struct Access {
  u32 width = 0;
  u64 stride_bytes = 0;  // zero for a random permutation
};

// Writes and reads `range` in this way. The streaming check between the two places errors. Returns the rate of the
// reads.
double test_access(MemoryContext& context, const Access& access, Range range);

}  // namespace vramwalk
