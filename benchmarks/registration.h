// Hands the benchmarks to Google Benchmark, which selects and repeats them and writes the results.
#pragma once

#include <benchmark/benchmark.h>
#include <boost/core/noncopyable.hpp>

#include "benchmarks/benchmarks.h"

namespace vramwalk {

// It must live while they run.
class Registration : boost::noncopyable {
 public:
  Registration(MemoryContext& context, std::vector<Benchmark> benchmarks);

  // Whether any benchmark read wrong data, or could not prove its work.
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] bool has_read_wrong_data() const { return has_read_wrong_data_; }
  // After a fault of the card or a signal, the remaining benchmarks are skipped, so that the output is whole. This
  // throws the cause.
  void throw_if_cut_short() const;

 private:
  void run(const Benchmark& benchmark, benchmark::State& state);
  void measure(const Benchmark& benchmark, benchmark::State& state);

  MemoryContext& context_;
  std::vector<Benchmark> benchmarks_;
  const Benchmark* prepared_ = nullptr;
  TimedPass pass_;  // of that one
  std::map<std::string, double> measured_gbps_;
  bool has_failed_ = false;
  bool has_read_wrong_data_ = false;
  std::exception_ptr interruption_;
};

}  // namespace vramwalk
