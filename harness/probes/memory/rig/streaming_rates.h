// The passes by which `run rates` and vramwalk-bench time the streaming kernels and their baselines.
#pragma once

#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// Goes once over a range, and returns the device's seconds for each launch. Wrong data is reported as in any test.
using TimedPass = std::function<std::vector<double>()>;

// One pass to be timed, and the bytes that it moves.
struct StreamingRate {
  std::string name;
  std::string baseline;  // the name of the one that it should keep up with; a baseline's is its own
  u64 bytes = 0;         // read plus written in one pass
  // Readies the memory. The pass holds until another is prepared.
  std::function<TimedPass()> prepare;
};

// Without `from_dram` the cache is not emptied, as in a program that passes over the same buffer again and again.
std::vector<StreamingRate> streaming_rates(MemoryContext& context, Range range, bool from_dram);

// Runs each of the passes in these shapes, whatever the launcher's own.
TimedPass in_shapes(MemoryContext& context, const ShapeChoice& shapes, const TimedPass& pass);

}  // namespace vramwalk
