// From what a rule captured to facts in one spelling.
#pragma once

#include "explain/rules.h"
#include "model/explanation.h"

namespace vramwalk {

using Captures = std::vector<std::pair<std::string, std::string_view>>;

// Nothing where the rule did not capture it.
std::optional<std::string_view> captured(const Captures& captures, std::string_view name);

// Whether so much was free that neither rounding nor fragments explain a refusal.
bool has_memory_to_spare(const Facts& facts);

Facts facts_of(const Rule& rule, const Captures& captures);

// The value of an assignment to the override: `after` is the rest of its line from the '=', and `normalized` what
// follows in the log. Nothing where it is a placeholder.
std::optional<std::string> assigned_value(std::string_view before, std::string_view after, std::string_view normalized);

// Keeps the first few different values of each. Says whether there is room for more of any of them.
bool add_facts(Facts& facts, const Facts& more);

}  // namespace vramwalk
