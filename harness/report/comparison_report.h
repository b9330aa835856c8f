#pragma once

#include "compare/comparison.h"
#include "report/document.h"

namespace vramwalk {

// Whether anything became worse, what to do, and what changed.
Document report_on(const Comparison& comparison);

}  // namespace vramwalk
