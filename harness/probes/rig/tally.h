// Reads a launch's counters. They come from suspect memory, so nothing is believed that does not add up.
#pragma once

#include <span>
#include <string>

#include "probes/rig/step.h"

namespace vramwalk {

u32 cell_shift_for(const Step& step);

// Empty where the totals prove that every vector was visited; else what is wrong with them.
std::string doubt_about(const Step& step, const kernels::Totals& totals);

u32 wrong_vectors_in(const kernels::Totals& totals);

// Adds the errors of every cell that is consistent. Returns how many wrong vectors those hold.
u64 read_cells(const Step& step, std::span<const kernels::Cell> cells, Outcome& outcome);

}  // namespace vramwalk
