#pragma once

#include "core/result.h"

namespace vramwalk {

// What to do about a finding, after the vendors' guidance where they give any.
std::string action_for(const Finding& finding);

}  // namespace vramwalk
