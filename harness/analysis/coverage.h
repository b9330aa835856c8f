// How much of a card's own memory a trial has tested.
#pragma once

#include "core/result.h"

namespace vramwalk {

// Takes memory that the driver had moved to the host out of what was tested, and out of the speed map's slow ranges.
// `spilled_bytes` is what the driver's own counter showed.
void leave_out_spill(DeviceResult& result, u64 spilled_bytes);

// A pass needs positive proof: every test finished, and every byte that was asked for read back.
std::optional<std::string> missing_proof(const DeviceResult& result, const RunOptions& options);

// Notes on memory that the trial could not reach.
void note_coverage(DeviceResult& result);

}  // namespace vramwalk
