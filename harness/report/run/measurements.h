#pragma once

#include "model/result.h"
#include "report/document.h"

namespace vramwalk {

// The rates, the latency and the host's limits.
Table measured_table(const TrialResult& trial);

// Every test; and the table above, unless the report has it already.
Blocks measurement_blocks(const TrialResult& trial, bool has_told_figures);

}  // namespace vramwalk
