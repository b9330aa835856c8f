#include "probes/narrowing.h"

#include <bit>

namespace vramwalk {

void scout(Bench& bench, const std::vector<Leg>& legs) {
  // Each piece is a round trip to the device, so a large card gets larger ones.
  constexpr u64 kMostPieces = 4096;
  const u64 bytes =
      std::min(std::clamp(std::bit_floor(bench.info().memory_bytes / kMostPieces), 2 * kMiB, kNarrowBytes),
               bench.strides().launch_bytes);
  for (const Leg& leg : legs) {
    std::vector<Range> pieces = bench.arena().pieces(leg.range, bytes);
    if (leg.descending) std::ranges::reverse(pieces);
    for (const Range& piece : pieces) {
      for (const Action action : {Action::fill, Action::checksum}) {
        bench.launcher().run({.action = action, .range = piece, .from_dram = false});
      }
      bench.reporter().count_scouted(piece);
    }
  }
  bench.reporter().show_life();
}

}  // namespace vramwalk
