#pragma once

#include <string>
#include <vector>

#include "core/job.h"
#include "probes/probe.h"

namespace vramwalk {

struct PlannedTest {
  std::string name;
  Probe probe;
  bool repeat = false;
};

// The self-check, which no suite can leave out, then the suite's tests: all, or only those named. Throws InputError.
std::vector<PlannedTest> plan_tests(const Suite& suite, const RunOptions& options = {});

Probe make_self_check();
Probe make_march(const Settings& settings);
Probe make_pattern(const Settings& settings);
Probe make_access(const Settings& settings);
Probe make_copy(const Settings& settings);
Probe make_atomics(const Settings& settings);
Probe make_chase(const Settings& settings);
Probe make_retention(const Settings& settings);
Probe make_transfer(const Settings& settings);
Probe make_sizes(const Settings& settings);
Probe make_boundary(const Settings& settings);
Probe make_working_set(const Settings& settings);
Probe make_allocation(const Settings& settings);
Probe make_host_memory(const Settings& settings);
Probe make_load(const Settings& settings);
Probe make_speed_map(const Settings& settings);
Probe make_rates(const Settings& settings);

}  // namespace vramwalk
