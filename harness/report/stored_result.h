#pragma once

#include "core/stored_run.h"

namespace vramwalk {

// Reads what `result_json` wrote. Throws InputError.
StoredRun parse_result(std::string_view text, const std::string& folder);

// Reads what vramwalk-bench wrote, as a run with one trial. Throws InputError.
StoredRun parse_benchmarks(std::string_view text, const std::string& file);

}  // namespace vramwalk
