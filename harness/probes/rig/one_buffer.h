// Tests on a single allocation, for which the arena is given up.
#pragma once

#include "probes/rig/bench.h"

namespace vramwalk {

u64 find_largest_buffer(Bench& bench);

// Takes a buffer of the step's size, fills, checksums and times it, runs `more` on its tested range, and reports the
// step.
void try_size(Bench& bench, SizeTried tried, const std::function<void(Range)>& more = [](Range) {});

}  // namespace vramwalk
