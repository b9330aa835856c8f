// Each of these frees the arena and takes other allocations in its place. Of the probes, only one whose row in the
// catalogue says `reallocates` may call them.
#pragma once

#include "base/random.h"
#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// Why memory that was held before is refused now.
inline constexpr const char* kMemoryTaken = "another program took memory that was being tested";

// Allocations of these sizes. Returns the bytes that were granted.
u64 hold_buffers(MemoryContext& context, const std::vector<u64>& sizes);
inline bool hold_one_buffer(MemoryContext& context, u64 bytes) { return hold_buffers(context, {bytes}) == bytes; }

// Whether so many bytes fall short of the arena by no more than the system or a desktop may take meanwhile.
bool is_nearly_whole(const MemoryContext& context, u64 bytes);

// The usual arena, in a new context of the driver's, or in this one. It may come back smaller by about 1%.
void renew_context(MemoryContext& context);
void hold_arena(MemoryContext& context);

// Frees it, once all of it has been checked.
void release_arena(MemoryContext& context);

// For a test that does not use the arena, and has found no room beside it.
void without_arena(MemoryContext& context, const std::function<void()>& work);

// About `count` unlike sizes, in whole pages but for the last, that add up to `total`. Each is below the
// 1 GiB that every back end can allocate.
inline std::vector<u64> mixed_sizes(u64 total, u64 count, Random& random) {
  const u64 mean_pages = std::max<u64>(1, std::min(total / count, kGiB / 2) / kDriverPageBytes);
  std::vector<u64> sizes;
  for (; total > 0; total -= sizes.back())
    sizes.push_back(std::min(total, (1 + random.below((2 * mean_pages) - 1)) * kDriverPageBytes));
  return sizes;
}

}  // namespace vramwalk
