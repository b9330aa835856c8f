#pragma once

#include "model/job.h"
#include "probes/probe.h"

namespace vramwalk {

// A test of a suite, with its settings read and its probe made.
struct PlannedTest {
  std::string name;
  Probe probe;
  bool repeat = false;
  Needs needs{};

  [[nodiscard]] bool tests_memory() const { return probe.run.on_memory != nullptr; }
};

// The suite's tests: all, or only those named. Where any tests the memory, the self-check comes first.
// Throws InputError.
std::vector<PlannedTest> plan_tests(const Suite& suite, const RunOptions& options = {});

}  // namespace vramwalk
