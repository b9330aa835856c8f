#pragma once

#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// Writes and reads each range one small piece at a time, so that if the worker dies, what was in flight places the
// fault.
void search_for_fault(MemoryContext& context, const std::vector<FaultSearchRange>& ranges);

}  // namespace vramwalk
