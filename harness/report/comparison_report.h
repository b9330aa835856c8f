#pragma once

#include "analysis/comparison.h"
#include "report/palette.h"

namespace vramwalk {

// The head, then a row for each rate.
std::vector<std::vector<std::string>> rate_rows(const TrialComparison& trial);
// A sentence for each change in the set-up or the findings.
std::vector<std::string> describe_changes(const TrialComparison& trial);

std::string comparison_text(const Comparison& comparison, const Palette& palette);
std::string comparison_json(const Comparison& comparison);

}  // namespace vramwalk
