#pragma once

#include "model/result.h"

namespace vramwalk {

// A pair of cards is tested in a trial of its own. This shares out what each such trial found between the trials of its
// two cards, and removes it.
void merge_pairs(std::vector<TrialResult>& trials);

}  // namespace vramwalk
