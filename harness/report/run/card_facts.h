// Which card was tested, and under what conditions: what a seller or a vendor would ask.
#pragma once

#include "model/result.h"
#include "report/document.h"

namespace vramwalk {

// A sensor that could not be read is named as such.
Table card_facts(const TrialResult& trial);

// Those of the conditions that someone whose card has passed would still want to know, as clauses.
std::vector<std::string> notable_conditions(const TrialResult& trial);

}  // namespace vramwalk
