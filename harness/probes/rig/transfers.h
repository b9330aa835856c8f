// Checked copies between host memory and one block of the arena.
#pragma once

#include "probes/rig/bench.h"

namespace vramwalk {

// At most `bytes` and one launch long, and clear of known errors where it can be.
Range choose_block(Bench& bench, u64 bytes);

// These return the rate.
double upload(Bench& bench, Range block, std::byte* host);
double download(Bench& bench, Range block, std::byte* host);

}  // namespace vramwalk
