// What a report says of one trial.
#pragma once

#include "judge/diagnosis.h"
#include "report/document.h"

namespace vramwalk {

// Nothing stands in both parts.
struct TrialReport {
  Blocks evidence;  // a few lines that show the diagnosis to be right
  Blocks details;
};

// `told_advice` is what the report has said already, and gains what these blocks say. With `is_grid_shown`, the
// report has its grid beside others.
TrialReport report_on(const TrialResult& trial, const Diagnosis& diagnosis, bool is_grid_shown,
                      std::vector<std::string>& told_advice);

}  // namespace vramwalk
