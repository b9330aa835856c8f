// What vramwalk-bench measures.
#pragma once

#include "probes/memory/rig/streaming_rates.h"
#include "store/benchmark_file.h"

namespace vramwalk {

struct WrongData : std::runtime_error {
  WrongData() : std::runtime_error(kWrongBenchmarkData) {}
};

// What one pass does.
struct Work {
  u64 bytes = 0;  // read plus written; zero where it is operations that count
  std::string baseline{};
  u64 operations = 1;
  bool is_brief = false;  // it has only the fewest passes, since it is one of many, or its time is that of one load
};

struct Benchmark {
  std::string name;
  Work work;
  std::function<TimedPass()> prepare;  // as that of a StreamingRate
};

// The baselines come first, so that the others can be given as a share of them.
std::vector<Benchmark> list_benchmarks(MemoryContext& context, bool with_sweep);

}  // namespace vramwalk
