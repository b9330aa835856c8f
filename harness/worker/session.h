#pragma once

#include "probes/probe_context.h"
#include "probes/test_plan.h"

namespace vramwalk {

// Gets what the tests need, runs each once, and then repeats them until the job's duration is used up.
// Throws what the device throws, and the stop check's reason. With a `memory_twin`, the tests of the memory run on
// that.
void run_tests(ProbeContext context, const std::vector<PlannedTest>& tests, const Job& job, const Suite& suite,
               Device* memory_twin = nullptr);

}  // namespace vramwalk
