// Which defect of the memory its wrong words point to.
#pragma once

#include "judge/diagnosis.h"

namespace vramwalk {

// `findings` are the trial's of kind `corruption`, of which there is at least one.
Diagnosis diagnose_memory(const TrialResult& trial, const std::vector<Finding>& findings);

}  // namespace vramwalk
