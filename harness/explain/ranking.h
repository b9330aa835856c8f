// From the matches that count to causes in order.
#pragma once

#include "explain/rule_match.h"

namespace vramwalk {

// A cause weighs as much as its strongest rule, so no amount of weak evidence outweighs strong. `matches` are in the
// order in which they happened, and `platform` is the log's.
std::vector<RankedCause> rank_causes(const std::vector<RuleMatch>& matches, const Facts& facts, Platform platform);

}  // namespace vramwalk
