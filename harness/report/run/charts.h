// The charts of one trial: its rates and its sensors, with its errors drawn on them.
#pragma once

#include "judge/diagnosis.h"
#include "report/chart.h"

namespace vramwalk {

// A trial's charts, divided by whether a reader needs them.
struct TrialCharts {
  std::optional<Chart> proof;  // the one that shows what is wrong, where the map does not
  std::vector<Chart> others;
};

TrialCharts charts_of(const TrialResult& trial, Defect defect);

}  // namespace vramwalk
