#pragma once

#include "core/input_error.h"
#include "core/stored_run.h"

namespace vramwalk {

// Valid JSON that is about something else.
class NotAResult : public InputError {
 public:
  using InputError::InputError;
};

// Reads what `result_json` wrote. Throws InputError.
StoredRun parse_result(std::string_view text, const std::string& folder);

// The same for a result that has not been a file, so that the limits on files do not apply.
StoredRun as_stored(const Result& result, const std::string& folder);

// Reads a result, or what vramwalk-bench wrote, as a run with one trial. Throws InputError.
StoredRun parse_result_or_benchmarks(std::string_view text, const std::string& file);

}  // namespace vramwalk
