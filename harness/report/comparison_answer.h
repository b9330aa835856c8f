#pragma once

#include "compare/comparison.h"
#include "report/document.h"

namespace vramwalk {

// A document with only the first lines of a comparison's report: which card changed and how, and what to do.
Document answer_to(const Comparison& comparison);

}  // namespace vramwalk
