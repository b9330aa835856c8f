#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/result.h"

namespace vramwalk {

// What vramwalk-bench wrote, as a run with one trial. Throws nlohmann::json::exception.
Result read_benchmarks(const nlohmann::json& document);

}  // namespace vramwalk
