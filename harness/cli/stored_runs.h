#pragma once

#include "core/stored_run.h"

namespace vramwalk {

// These throw InputError.
Result result_from_journal(const std::string& folder, bool redacts = false);
// From its result, or from its journal where the result is missing or damaged.
StoredRun load_run(const std::string& name);

}  // namespace vramwalk
