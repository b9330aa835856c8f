#pragma once

#include "model/result.h"
#include "report/document.h"

namespace vramwalk {

// The answer, what to do, the evidence, and then the details of each card.
Document report_on(const Result& result);

}  // namespace vramwalk
