#pragma once

#include <functional>
#include <vector>

#include "core/range.h"
#include "device/device.h"

namespace vramwalk {

// Many allocations, addressed as one in the order in which they were made.
class Arena {
 public:
  // Takes `bytes`, or as much of it as the device gives. `on_chunk` is a sign of life.
  Arena(Device& device, u64 bytes, const std::function<void()>& on_chunk);

  [[nodiscard]] u64 size() const { return chunks_.empty() ? 0 : chunks_.back().range.end; }
  [[nodiscard]] Place place_of(u64 offset) const;

  // `range`, cut where one allocation ends.
  [[nodiscard]] std::vector<Range> stretches(Range range) const;

  // The same, and also cut at every multiple of `bytes`.
  [[nodiscard]] std::vector<Range> pieces(Range range, u64 bytes) const;

 private:
  struct Chunk {
    Range range;
    Buffer buffer;
  };

  std::vector<Chunk> chunks_;
};

}  // namespace vramwalk
