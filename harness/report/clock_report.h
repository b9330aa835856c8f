#pragma once

#include "model/trial_result.h"
#include "report/explained_table.h"

namespace vramwalk {

// For `watch`, and for any run whose memory clock changed under load.
ExplainedTable table_by_clock(const TrialResult& trial);

}  // namespace vramwalk
