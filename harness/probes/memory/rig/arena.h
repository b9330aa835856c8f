#pragma once

#include <functional>

#include "device/device.h"
#include "model/job.h"
#include "probes/memory/rig/budget.h"
#include "probes/memory/rig/host_margin.h"

namespace vramwalk {

// Many allocations, addressed as one in the order in which they were made.
class Arena {
 public:
  // `on_chunk` is a sign of life.
  Arena(Device& device, const Recovery& recovery, std::function<void()> on_chunk);

  // Takes memory in chunks, as far as the device gives it. Returns the new size.
  u64 grow_to(u64 bytes);

  // The same up to the budget. Where the device gives less, it has nothing left, so the budget's sliver is given back,
  // unless the user asked for that memory.
  u64 grow_leaving_room(const Budget& budget);

  // One allocation, if it is granted.
  bool append(u64 bytes);
  void clear();

  // Frees the allocations within `range`, which leaves a gap in the offsets; and fills a gap with one allocation.
  void release(Range range);
  bool retake(Range range);
  [[nodiscard]] std::vector<Range> allocations() const { return transformed(chunks_, &Chunk::range); }

  [[nodiscard]] u64 size() const { return chunks_.empty() ? 0 : chunks_.back().range.end; }
  [[nodiscard]] u64 usable_bytes() const { return total_bytes(stretches({0, size()})); }
  [[nodiscard]] Place place_of(u64 offset) const;

  // Whether an earlier worker faulted somewhere around here.
  [[nodiscard]] bool is_suspect(Range range) const { return any_overlaps(suspect_, range); }

  // The parts of `range` that one launch may span: each in one allocation, and none where faults are known.
  [[nodiscard]] std::vector<Range> stretches(Range range) const;

  // The same, and also cut at every multiple of `bytes`; more finely where it is suspect.
  [[nodiscard]] std::vector<Range> pieces(Range range, u64 bytes) const;

 private:
  struct Chunk {
    Range range;
    Buffer buffer;
  };

  Device& device_;
  std::vector<Range> avoid_;
  std::vector<Range> suspect_;
  std::function<void()> on_chunk_;
  HostMargin margin_{device_.info()};
  std::vector<Chunk> chunks_;
};

}  // namespace vramwalk
