#pragma once

#include "model/trial_result.h"
#include "report/explained_table.h"

namespace vramwalk {

// The wrong reads of the memory by bit and by direction, and how often they came.
ExplainedTable table_by_bit(const TrialResult& trial);

}  // namespace vramwalk
