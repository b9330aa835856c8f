// A walk's grid as a heat map.
#pragma once

#include "model/result.h"
#include "report/document.h"

namespace vramwalk {

// It has no panel where the trial has no grid.
HeatMap grid_map(const TrialResult& trial);

// Where a card has walked in several environments, their grids side by side.
Blocks grids_by_environment(const Result& result);
bool is_beside_other_grids(const TrialResult& trial, const Result& result);

}  // namespace vramwalk
