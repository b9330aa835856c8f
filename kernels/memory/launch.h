// What every kernel is given, and how it proves its work.
#pragma once

#include "kernels/memory/abi.h"
#include "kernels/platform.h"

namespace vramwalk::kernels {

struct Memory {
  Vector* data;
  const Vector* source;  // of a copy
  Totals* totals;
  ErrorBucket* buckets;
};

template <class Block>
VRAMWALK_INLINE void publish_counts(Block& block, const Memory& memory, u64 counts) {
  const u64 sum = block.sum(counts);
  if (block.lane() == 0) block.add(&memory.totals->counts, sum);
}

template <class Block>
VRAMWALK_INLINE void publish_checksum(Block& block, const Memory& memory, u64 checksum) {
  const u64 sum = block.sum(checksum);
  if (block.lane() != 0) return;
  block.add(&memory.totals->checksum, sum);
  block.add(&memory.totals->negated_checksum, 0 - sum);
}

}  // namespace vramwalk::kernels
