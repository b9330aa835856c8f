#pragma once

#include "model/result.h"
#include "report/document.h"

namespace vramwalk {

// The rates, the latency and the host's limits.
Table measured_table(const TrialResult& trial);

// The largest buffer, and the first sizes that went wrong. Empty where no sizes were tried.
std::string describe_sizes(const MemoryResult& memory);

// Every test and every size; and the two above, unless the report has told them already.
Blocks measurement_blocks(const TrialResult& trial, bool has_told_figures);

}  // namespace vramwalk
