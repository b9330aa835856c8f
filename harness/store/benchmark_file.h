#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/result.h"

namespace vramwalk {

// The error message of a benchmark that read wrong data.
inline constexpr const char* kWrongBenchmarkData = "the data was wrong; test the card with vramwalk run";

// What vramwalk-bench wrote, as a run with one trial. Throws nlohmann::json::exception.
Result read_benchmarks(const nlohmann::json& document);

}  // namespace vramwalk
