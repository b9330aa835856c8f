#include "probes/memory/rig/one_buffer.h"

#include <numeric>

#include "os/host_memory.h"
#include "probes/memory/rig/reallocation.h"

namespace vramwalk {

u64 find_largest_buffer(MemoryContext& context) {
  u64 refused = context.arena_bytes();
  if (hold_one_buffer(context, refused)) return refused;
  u64 granted = 0;
  while (refused - granted > kDriverPageBytes) {
    const u64 middle =
        std::max(granted + kDriverPageBytes, round_down(std::midpoint(granted, refused), kDriverPageBytes));
    (hold_one_buffer(context, middle) ? granted : refused) = middle;
  }
  if (granted == 0) throw std::runtime_error(kMemoryTaken);
  // So near the arena's size, it is free memory that has run out, and the next request may find a page less.
  if (is_nearly_whole(context, granted)) granted -= std::min(context.budget().sliver_bytes, granted - kDriverPageBytes);
  if (context.info().backend == "hip" && refused > os::host_total_bytes() && granted <= os::host_total_bytes())
    context.emitter().emit(
        Note{"HIP grants no buffer that is larger than the host's RAM, so the largest size is not the card's limit"});
  return granted;
}

}  // namespace vramwalk
