// Rules only add findings and problems. The verdicts follow from those, here and nowhere else.
#pragma once

#include "model/result.h"

namespace vramwalk {

Verdict verdict_of(const TrialResult& trial);

// Gives the run and each of its trials a verdict and a summary, and each finding its advice.
void give_verdicts(Result& result);

}  // namespace vramwalk
