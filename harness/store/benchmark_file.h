#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/result.h"

namespace vramwalk {

// The families of the curves. Each benchmark's name goes on with a slash and a number of bytes.
inline constexpr const char* kBandwidthFamily = "curve-bandwidth";
inline constexpr const char* kLatencyFamily = "curve-latency";
inline constexpr const char* kStrideFamily = "curve-stride";

// Under which the file's context has the size of that cache.
std::string cache_key(u32 level);

// The error message of a benchmark that read wrong data.
inline constexpr const char* kWrongBenchmarkData = "the data was wrong; test the card with vramwalk run";

// What vramwalk-bench wrote, as a run with one trial. Throws nlohmann::json::exception.
Result read_benchmarks(const nlohmann::json& document);

}  // namespace vramwalk
