// What a run that found nothing has left open.
#pragma once

#include "model/result.h"
#include "report/document.h"

namespace vramwalk {

// Whether only a longer run, or the memory that the driver keeps, could show more.
bool is_thorough(const Result& result);

// "Not covered: ...", and the test to run next. Nothing for a run that failed or is incomplete.
Blocks gap_blocks(const Result& result);

}  // namespace vramwalk
