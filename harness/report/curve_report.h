// The curves of bandwidth and latency, of one run or of two.
#pragma once

#include "model/trial_result.h"
#include "report/document.h"

namespace vramwalk {

// The levels of cache beside the driver's claims, and the curves. Empty where the trial has none.
Blocks curve_blocks(const TrialResult& trial);
// The figures behind the chart by stride.
Table stride_table(const TrialResult& trial);

// Two runs' curves, laid over each other.
Blocks overlaid_curves(const MemoryResult& base, const MemoryResult& next);

}  // namespace vramwalk
