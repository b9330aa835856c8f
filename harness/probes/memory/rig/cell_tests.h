// The test of one cell of a walk's grid.
#pragma once

#include <set>

#include "model/grid.h"
#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// Tests buffers in each pattern, and remembers how fast each has been.
class CellTests {
 public:
  // The patterns that are too slow for a whole buffer cover a window at its start, at each boundary and at its end.
  CellTests(MemoryContext& context, std::vector<u64> boundaries);

  // The arena must begin with one buffer of `bytes`, of which `range` is tested. Every bit that the pattern reaches is
  // written and checked as both 0 and 1.
  GridCell test(u64 bytes, Range range, const AccessPattern& pattern);

  // Goes through `range` a small piece at a time, so that if the worker dies, what was in flight places the fault.
  void search(Range range, const AccessPattern& pattern, AccessKind kind);

 private:
  // A part of a buffer that is timed alone.
  struct Part {
    Range range;
    u64 bytes = 0;                // that can be tested
    std::vector<double> seconds;  // of each read
    std::function<double(bool from_dram)> read;

    void read_again(bool from_dram = true) { seconds.push_back(read(from_dram)); }
    // A reading can be held up, or cut short by a late time stamp. So a part is slow by its best time, and sets the
    // standard by its usual one.
    [[nodiscard]] double best_gbps() const;
    [[nodiscard]] double usual_seconds() const;
  };

  [[nodiscard]] bool covers_known_fault(Range range, const AccessPattern& pattern) const;
  void test_ascending(Range range, GridCell& cell);
  std::vector<Part> test_descending(Range range, const Pattern& data);
  std::vector<Part> test_windows(Range range, const AccessPattern& pattern, u64 window_bytes, GridCell& cell);
  void time_parts(std::vector<Part>& parts, u64 usual_bytes, GridCell& cell);

  MemoryContext& context_;
  std::vector<u64> boundaries_;
  std::set<std::string> proved_;             // the patterns
  std::map<std::string, double> best_gbps_;  // of a part, by pattern
};

// In order. Each has `window_bytes`, unless `range` is smaller, so they may overlap.
std::vector<Range> windows_in(Range range, const std::vector<u64>& boundaries, u64 window_bytes);

}  // namespace vramwalk
