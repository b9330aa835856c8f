#pragma once

#include "model/explanation.h"
#include "model/framework.h"

namespace vramwalk {

// The run is to reproduce this log. It is kept for the conclusion, and has no part in any verdict.
struct LogExplained {
  Explanation explanation;
  std::vector<CardSupport> framework_support{};
};
VRAMWALK_EVENT(LogExplained, "log-explained", explanation, framework_support)

}  // namespace vramwalk
