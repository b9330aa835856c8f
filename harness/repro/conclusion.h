#pragma once

#include "model/result.h"

namespace vramwalk {

// The suite that every reproduction runs first.
inline constexpr const char* kControlSuite = "quick";

// Adds to a judged run of `repro` what its trials say about the log that chose them. Any other run stays as it is.
void add_conclusion(Result& result);

}  // namespace vramwalk
