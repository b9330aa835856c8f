// Tests on a single allocation, for which the arena is given up.
#pragma once

#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// The size of the largest that is granted. Afterwards the arena may hold anything.
u64 find_largest_buffer(MemoryContext& context);

}  // namespace vramwalk
