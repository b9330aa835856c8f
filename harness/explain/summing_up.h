// From all that was gathered from a log to its explanation.
#pragma once

#include "explain/origins.h"
#include "explain/quoted_lines.h"
#include "explain/rule_match.h"

namespace vramwalk {

// The advice is for `platform` unless the facts show the log's own.
Explanation sum_up(const std::vector<RuleMatch>& matches, Facts facts, const Ranks& ranks, QuotedLines quoted_lines,
                   Platform platform);

}  // namespace vramwalk
