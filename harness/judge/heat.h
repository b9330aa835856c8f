// Whether a card goes wrong only when it is hot.
#pragma once

#include "model/trial_result.h"

namespace vramwalk {

// The temperatures between which a card begins to go wrong.
struct Onset {
  double clean_celsius = 0;    // the highest at which the failing test is known to have passed
  double failing_celsius = 0;  // the lowest at which there were errors
};

// Nothing unless a test passed on the cooler card and then kept failing, because a card is also warm by the time that a
// late test or a rare error finds a defect that was always there.
std::optional<Onset> heat_onset_of(const TrialResult& trial);

// The same for a trial that was right at a lower memory clock, if that was tried only on a clearly cooler card. Either
// the heat or the clock may then be the cause.
std::optional<Onset> warming_between_clocks(const TrialResult& trial);

}  // namespace vramwalk
