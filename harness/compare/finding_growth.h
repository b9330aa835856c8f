// Whether a finding of one run is the same as, or worse than, a finding of another.
#pragma once

#include "model/trial_result.h"

namespace vramwalk {

// Offsets move from run to run, so findings are matched by this: their kind, subject and bits.
std::string identity_of(const Finding& finding);

// "Wrong data: 3 wrong reads in bit 5; ...".
std::string describe_finding(const Finding& finding);

// A sentence for each finding that both trials have, and that is clearly worse in the later one.
std::vector<std::string> grown_findings(const TrialResult& before, const TrialResult& after);

}  // namespace vramwalk
