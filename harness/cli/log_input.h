#pragma once

#include "core/explanation.h"

namespace vramwalk {

// Streams a file, or standard input for "-". Throws InputError where it is unreadable, empty or not text.
Explanation explain_log(const std::string& name);

}  // namespace vramwalk
