#pragma once

#include "probes/rig/bench.h"

namespace vramwalk {

// From clock and bus width, where the driver tells both.
std::optional<double> peak_gbps_of(const DeviceInfo& device);

// The baselines come first, so that the others can be given as a share of them.
void register_benchmarks(Bench& bench, bool with_sweep);

// Whether any benchmark read wrong data, or could not prove its work.
bool any_benchmark_failed();

const std::vector<Image>& shape_images();

}  // namespace vramwalk
