// The host's side of the kernels that take turns.
#pragma once

#include <vector>

#include "probes/rig/bench.h"

namespace vramwalk {

// Every element of `bytes` once: `stride_bytes` apart, or with no stride in a random permutation.
kernels::Order order_over(u64 bytes, u32 width, u64 stride_bytes, u32 key);

// Runs all the turns of `whole`, in as many launches as keep each one short. Returns their checksum and time.
Outcome take_turns(Bench& bench, const Step& whole);

}  // namespace vramwalk
