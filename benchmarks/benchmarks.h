#pragma once

#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// One timed repetition, which returns the device's seconds; and what makes one, once the memory is ready for it.
using Iteration = std::function<double()>;
using Preparation = std::function<Iteration()>;

struct WrongData : std::runtime_error {
  WrongData() : std::runtime_error("the data was wrong; test the card with vramwalk run") {}
};

struct Work {
  u64 bytes = 0;  // read plus written in one iteration; zero where it is operations that count
  std::string baseline{};
  u64 operations = 1;
};

struct Benchmark {
  std::string name;
  Work work;
  Preparation prepare;

  // As Google Benchmark names one that is timed by its own clock.
  [[nodiscard]] std::string full_name() const { return name + "/manual_time"; }
};

// The baselines come first, so that the others can be given as a share of them.
std::vector<Benchmark> list_benchmarks(MemoryContext& context, bool with_sweep);

}  // namespace vramwalk
