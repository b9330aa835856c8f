// Weighs each match against the rest of the log.
#pragma once

#include "explain/rule_match.h"

namespace vramwalk {

// Returns those that count, in the order in which they happened. Of the others, those that a reader would miss go to
// `dismissed`.
std::vector<RuleMatch> weigh(std::vector<RuleMatch> matches, const Facts& facts, std::vector<Evidence>& dismissed);

}  // namespace vramwalk
