#pragma once

#include "model/trial_result.h"
#include "report/map.h"

namespace vramwalk {

Mark mark_of(const Finding& finding);

// The whole card, with what was tested and what was found there.
Map memory_map(const TrialResult& trial);

// A cell for each multiprocessor, in the order of their numbers. Only for a trial in which tests of the chip ran.
Map unit_map(const TrialResult& trial);

}  // namespace vramwalk
