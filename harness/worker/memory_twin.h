#pragma once

#include "probes/probe_context.h"
#include "telemetry/monitor.h"

namespace vramwalk {

// Opens the job's twin, where the tests of the memory need it. Null where they can run on the job's own device, or
// must.
std::unique_ptr<Device> open_memory_twin(const Job& job, ProbeContext context, const Monitor& monitor);

}  // namespace vramwalk
