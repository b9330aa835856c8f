#pragma once

#include "core/result.h"

namespace vramwalk {

// A test suite for each trial. Whatever is not a pass is a failure or an error in it.
std::string result_junit(const Result& result);

}  // namespace vramwalk
