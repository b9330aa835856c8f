// The first lines of a run's report: which card, what is wrong with it, and what to do.
#pragma once

#include "judge/diagnosis.h"
#include "report/document.h"

namespace vramwalk {

// Of each trial of a result.
using Diagnoses = std::map<const TrialResult*, Diagnosis>;

// A document that has only those lines. `told_advice` gains the advice in them.
Document answer_to(const Result& result, const Diagnoses& diagnoses, std::vector<std::string>& told_advice);

}  // namespace vramwalk
