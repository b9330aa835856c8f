#pragma once

#include "model/result.h"
#include "report/document.h"

namespace vramwalk {

// Of a file of vramwalk-bench. It holds measurements, and is no test of the card.
Document report_on_benchmarks(const Result& result);

}  // namespace vramwalk
