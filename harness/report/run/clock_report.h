#pragma once

#include "model/trial_result.h"
#include "report/document.h"

namespace vramwalk {

// For `watch`, and for any run whose memory clock changed under load.
Blocks table_by_clock(const TrialResult& trial);

}  // namespace vramwalk
