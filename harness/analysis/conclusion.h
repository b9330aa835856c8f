#pragma once

#include "model/result.h"

namespace vramwalk {

// The suite that every reproduction runs first.
inline constexpr const char* kControlSuite = "quick";

// Whether a card's name here and one in a log are the same model.
bool is_same_model(std::string_view here, std::string_view in_log);

// What the trials of `repro` say about the log that chose them.
Conclusion conclude(const Explanation& log, const Result& result);

}  // namespace vramwalk
