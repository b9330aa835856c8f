#pragma once

#include <string>
#include <vector>

#include "base/stopwatch.h"
#include "model/inventory.h"
#include "model/job.h"

namespace vramwalk {

// What to find out beyond the list of devices.
struct Extras {
  bool involves_overrides = false;  // so GPUs are added that only an override could make HIP show
  bool health = false;
};

// Asks each back end for its devices, in a worker of its own.
Inventory discover(const std::vector<std::string>& backends, const RunOptions& options, Extras extras,
                   Deadline deadline = {});

}  // namespace vramwalk
