#pragma once

#include "compare/comparison.h"
#include "report/palette.h"

namespace vramwalk {

// The head, then a row for each rate.
std::vector<std::vector<std::string>> rate_rows(const TrialComparison& trial);
// A sentence for each change in the set-up or the findings.
std::vector<std::string> describe_changes(const TrialComparison& trial);

// Of fleets: the nodes that did not pass, and the changes over all cards. Each is a heading and its lines.
std::vector<std::pair<std::string, std::vector<std::string>>> fleet_sections(const Comparison& comparison);
// All of a run's. Of a fleet's, the first of those that became worse.
std::vector<TrialComparison> trials_to_show(const Comparison& comparison);

std::string comparison_text(const Comparison& comparison, const Palette& palette);

}  // namespace vramwalk
