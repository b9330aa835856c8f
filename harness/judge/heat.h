// Whether a card goes wrong only when it is hot.
#pragma once

#include "model/trial_result.h"

namespace vramwalk {

// The lowest temperature of the core at which there were errors, if the card was shown to be right below it. That needs
// a test which passed on the cooler card and then kept failing, because a card is also warm by the time that a late
// test or a rare error finds a defect that was always there.
std::optional<double> celsius_of_onset(const TrialResult& trial);

}  // namespace vramwalk
