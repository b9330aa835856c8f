#pragma once

#include "model/result.h"

namespace vramwalk {

// Gives each finding of a trial that has its verdict the advice that suits its diagnosis, its system and its clocks.
void give_advice(TrialResult& trial, const std::vector<SecondOpinion>& opinions = {});

}  // namespace vramwalk
