#pragma once

#include "model/result.h"

namespace vramwalk {

// Adds the run's cards to this machine's history. It waits no longer than it is told, and a failure changes no verdict.
void keep_records(const Result& result, double patience_seconds);

}  // namespace vramwalk
