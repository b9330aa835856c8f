#include "probes/memory/fault_search.h"

#include <bit>

namespace vramwalk {

void search_for_fault(MemoryContext& context, const std::vector<FaultSearchRange>& ranges) {
  context.emitter().begin_test(kNarrowingName, 1);
  // Each piece is a round trip to the device, so a large card gets larger ones.
  constexpr u64 kMostPieces = 4096;
  const u64 bytes =
      std::min(std::clamp(std::bit_floor(context.info().memory_bytes / kMostPieces), 2 * kMiB, kNarrowBytes),
               context.launch_sizes().launch_bytes);
  for (const FaultSearchRange& each : ranges) {
    std::vector<Range> pieces = context.arena().pieces(each.range, bytes);
    if (each.descending) std::ranges::reverse(pieces);
    for (const Range& piece : pieces) {
      for (const Action action : {Action::fill, Action::checksum})
        context.launcher().run({.action = action, .range = piece, .from_dram = false});
      context.emitter().count_searched_clean(piece);
    }
  }
  context.emitter().heartbeat();
}

}  // namespace vramwalk
