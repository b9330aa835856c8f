#include "probes/memory/rig/reallocation.h"

#include "probes/memory/rig/passes.h"

namespace vramwalk {

u64 hold_buffers(MemoryContext& context, const std::vector<u64>& sizes) {
  context.arena().clear();
  for (const u64 bytes : sizes) {
    if (!context.arena().append(bytes)) break;
  }
  const u64 granted = context.arena().size();
  if (granted == 0) return 0;

  // A small buffer needs other memory behind it, to empty the cache through. That begins at a whole page, as the
  // driver places it, so that a fault which is known by its offset stays there.
  const u64 needed = context.launch_sizes().cache_distance + context.launch_sizes().launch_bytes;
  if (const u64 next = round_up(granted, kDriverPageBytes);
      context.arena().usable_bytes() < needed && next != granted && next < context.held_bytes())
    context.arena().retake({next, next + kDriverPageBytes});
  while (context.arena().usable_bytes() < needed && context.arena().size() < context.held_bytes()) {
    const u64 target =
        std::min(context.held_bytes(),
                 round_up(context.arena().size() + needed - context.arena().usable_bytes(), kDriverPageBytes));
    if (context.arena().grow_to(target) < target) break;
  }
  return granted;
}

void renew_context(MemoryContext& context) {
  context.arena().clear();
  context.counters().with_buffer_released([&] {
    context.device().close_context();
    context.device().open_context();
  });
  hold_arena(context);
}

bool is_nearly_whole(const MemoryContext& context, u64 bytes) {
  const u64 whole = context.held_bytes();
  return bytes + std::min(std::max(whole / 100, 2 * context.budget().sliver_bytes), whole / 4) >= whole;
}

void hold_arena(MemoryContext& context) {
  context.arena().clear();
  Budget budget = context.budget();
  budget.held_bytes = context.held_bytes();
  const u64 held = context.arena().grow_leaving_room(budget);
  if (held >= context.held_bytes()) return;
  // What is missing has been checked already.
  if (!is_nearly_whole(context, held) || held < std::min(budget.asked_bytes, context.arena_bytes())) {
    context.report_missing_commit();
    throw std::runtime_error(kMemoryTaken);
  }
  context.emitter().emit(
      Note{"A little of the memory was not given back after it had been freed, so later tests left it out"});
}

void release_arena(MemoryContext& context) {
  ensure_checked(context);
  context.arena().clear();
}

void without_arena(MemoryContext& context, const std::function<void()>& work) {
  release_arena(context);
  try {
    work();
  } catch (const Unsupported&) {
    hold_arena(context);
    throw;
  }
  hold_arena(context);
}

}  // namespace vramwalk
