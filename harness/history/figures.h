// The rates and temperatures of one card's records, which are in order of time.
#pragma once

#include "history/history.h"

namespace vramwalk {

// Adds them to the card's figures, and their steps and drifts to its changes.
void judge_figures(const std::vector<CardRecord>& records, double threshold, CardHistory& card);

}  // namespace vramwalk
