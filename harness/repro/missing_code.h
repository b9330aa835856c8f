// What `repro` makes of a framework that may lack code for the card.
#pragma once

#include "model/result.h"

namespace vramwalk {

// Adds to the advice on each card's safe overrides which of them suits the framework.
void recommend_overrides(Result& result);

// Both of these mark the safe overrides whose advice they repeat.

// Where the log complains of missing code, and the framework that was given works on none of the cards.
std::optional<Conclusion> code_is_missing(const Explanation& log, Result& result);

// In place of the log's own advice, which knows neither the cards here nor the framework's files. The run has trials.
std::optional<std::string> advice_on_code(const Explanation& log, Result& result);

}  // namespace vramwalk
