// The measurements behind the curves of bandwidth and latency. The `curves` probe and vramwalk-bench share them.
#pragma once

#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// One thread makes `hops` loads, each from a place that follows from the last. The places lie `stride_bytes` apart.
Step chase_over(Range range, u64 stride_bytes, u32 hops, Random& random);
// Runs it over memory that holds `pattern`, and checks the sum of what it read. Returns the time of one load.
double run_chase(MemoryContext& context, const Step& chase, const Pattern& pattern);

// Every multiprocessor reads `range`, which they go through `trips` times in all.
Step reread_of(Range range, u32 trips);

// The points of the curves, over the start of one allocation. Each measurement checks every load.
class Curves {
 public:
  Curves(MemoryContext& context, Range allocation);

  // From 4 KiB to far beyond the last cache, or as far as the allocation goes.
  [[nodiscard]] std::vector<u64> sizes() const;
  [[nodiscard]] std::vector<u64> strides() const;

  // Must come before the measurements, and again once something else has written to the allocation.
  void fill();

  [[nodiscard]] u64 bytes_read_at(u64 bytes) const { return bytes * trips_at(bytes, 1); }
  // The device's seconds for reading that many.
  double time_reads(u64 bytes);
  // In nanoseconds.
  double latency_at(u64 bytes);
  double latency_by(u64 stride_bytes);

 private:
  [[nodiscard]] Range first(u64 bytes) const { return {range_.begin, range_.begin + bytes}; }
  [[nodiscard]] u32 trips_at(u64 bytes, u64 multiple) const;
  void prove_kernels();
  double reread(Range range, u32 trips);
  double time_chase(Range range, u64 stride_bytes);

  MemoryContext& context_;
  Range range_;
  Pattern pattern_{};
  std::map<u64, u64> plain_sums_;  // by size
};

}  // namespace vramwalk
