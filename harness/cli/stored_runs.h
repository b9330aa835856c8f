// These throw InputError.
#pragma once

#include "core/stored_run.h"

namespace vramwalk {

Result result_from_journal(const std::string& folder);

// A result or a benchmark file, whole.
std::string read_json_file(const std::string& name);

// From its result, or from its journal where the result is missing or damaged.
StoredRun load_run(const std::string& name);

}  // namespace vramwalk
