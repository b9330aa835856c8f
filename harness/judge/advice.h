#pragma once

#include "model/trial_result.h"

namespace vramwalk {

// What to do about one of the trial's findings, on the trial's system and at its clocks.
std::string advice_on(const Finding& finding, const TrialResult& trial);

}  // namespace vramwalk
