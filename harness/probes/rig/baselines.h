// The driver's own memset and copy over a range, to measure the kernels by. Each returns the seconds of its commands.
#pragma once

#include "probes/rig/bench.h"

namespace vramwalk {

std::vector<double> driver_memset(Bench& bench, Range range);
// From the lower half to the upper, which moves as many bytes as the range has.
std::vector<double> driver_copy(Bench& bench, Range range);

}  // namespace vramwalk
