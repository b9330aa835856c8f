// The tables of a run in several environments.
#pragma once

#include "model/result.h"
#include "report/document.h"

namespace vramwalk {

// How far each trial got, and which overrides are safe. Nothing where no trial has an environment of its own.
Blocks environment_blocks(const Result& result);

// A further environment that has nothing to add to its row of those tables.
bool is_told_by_matrix(const TrialResult& trial, const Result& result);

}  // namespace vramwalk
