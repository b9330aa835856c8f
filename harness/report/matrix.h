// The table of a run in several environments.
#pragma once

#include "model/result.h"

namespace vramwalk {

// The head, then a row for each trial. Empty where no trial has an environment of its own.
std::vector<std::vector<std::string>> matrix_rows(const Result& result);

// A further environment that has nothing to add to its row of the table.
bool is_told_by_matrix(const TrialResult& trial, const Result& result);

// The sentences under the table.
std::string describe_overrides(const SafeOverrides& safe);
bool is_told_by_conclusion(const SafeOverrides& safe);

}  // namespace vramwalk
