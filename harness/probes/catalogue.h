#pragma once

#include <string>
#include <vector>

#include "probes/probe.h"

namespace vramwalk {

struct PlannedTest {
  std::string name;
  Probe probe;
};

// The self-check, which no suite can leave out, then the suite's tests. Throws InputError.
std::vector<PlannedTest> plan_tests(const Suite& suite);

Probe make_self_check();
Probe make_march(const Settings& settings);
Probe make_speed_map(const Settings& settings);
Probe make_rates(const Settings& settings);

}  // namespace vramwalk
