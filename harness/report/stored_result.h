#pragma once

#include "core/stored_run.h"

namespace vramwalk {

// Reads what `result_json` wrote. Throws InputError.
StoredRun parse_result(std::string_view text, const std::string& folder);

}  // namespace vramwalk
