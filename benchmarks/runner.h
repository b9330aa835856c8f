// Times benchmarks. Google Benchmark would do it, but distributions ship it only as a shared library.
#pragma once

#include "benchmarks/benchmarks.h"

namespace vramwalk {

struct Timing {
  double least_seconds = 0.5;  // of the device's own, for each repetition
  double warm_up_seconds = 0;
  u32 repetitions = 1;
};

struct BenchmarkResult {
  std::string name;
  u32 repetition = 0;
  std::string aggregate{};  // for a figure over all repetitions: mean, median or stddev
  std::string error{};
  u64 iterations = 0;
  double mean_seconds = 0;
  double host_seconds = 0;  // of the processor, for one iteration
  std::map<std::string, double> figures{};
};

class Runner {
 public:
  Runner(MemoryContext& context, const Timing& timing) : context_(context), timing_(timing) {}

  // One measurement for each repetition, and after several their aggregates.
  std::vector<BenchmarkResult> run(const Benchmark& benchmark);

  // Whether any benchmark read wrong data, or could not prove its work.
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] bool has_read_wrong_data() const { return has_read_wrong_data_; }

 private:
  BenchmarkResult measure(const Benchmark& benchmark);

  MemoryContext& context_;
  Timing timing_;
  std::map<std::string, double> measured_gbps_;
  bool has_failed_ = false;
  bool has_read_wrong_data_ = false;
};

}  // namespace vramwalk
