// Which card was tested, and under what conditions: what a seller or a vendor would ask.
#pragma once

#include "model/result.h"

namespace vramwalk {

// One labelled line about the card.
struct Fact {
  std::string label;
  std::string text;
};

// A sensor that could not be read is named as such.
std::vector<Fact> card_facts(const TrialResult& trial);

}  // namespace vramwalk
