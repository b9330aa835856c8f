// Puts what a trial was asked for beside what it proved. The verdict, the gaps and the rerun lines follow from the two.
#pragma once

#include "model/result.h"

namespace vramwalk {

// Takes memory that the driver had moved to the host out of what was tested, and out of the speed map's slow ranges.
// `spilled_bytes` is what the driver's own counter showed.
void leave_out_spill(TrialResult& result, u64 spilled_bytes);

// Sets `asked` and `proved`.
void measure_coverage(TrialResult& result, const std::vector<Range>& in_both_polarities, double seconds_under_test);

// The first way in which `proved` falls short of `asked`. A pass has none.
std::optional<std::string> missing_proof(const TrialResult& result);

// Notes on memory that the trial could not reach.
void note_coverage(TrialResult& result);

}  // namespace vramwalk
