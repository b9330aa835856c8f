// The figures of a trial that are held against those of other runs, by `compare` and by `history`.
#pragma once

#include "model/trial_result.h"

namespace vramwalk {

// The bandwidth and the latency at each of these points of a curve.
std::vector<Measurement> measurements_at(const std::vector<CurvePoint>& points);

// The typical rates of the speed map and of the timeline, a few points of the curves, and then the tests' own.
std::vector<Measurement> measurements_of(const TrialResult& trial);

// The host's load decides these, and not the card.
bool is_timed_by_host(std::string_view name);

// The share by which a figure of this name differs from run to run on a sound machine, however steady each run is.
double drift_between_runs(std::string_view name);

// Whether the rates of two runs that tested so much cannot be held against each other.
bool are_unlike_sizes(u64 one_bytes, u64 other_bytes);

}  // namespace vramwalk
