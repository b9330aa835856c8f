#pragma once

#include "probes/probe_context.h"

namespace vramwalk {

// A short test of the link to the host, to explain other trouble. It finds nothing where it cannot be done or proved.
std::vector<Finding> try_host_link(ProbeContext& context, double seconds = 0);

}  // namespace vramwalk
