// The driver's own copies: within the arena, and between one block of it and host memory.
#pragma once

#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// A copy from one range of the arena to another.
struct Move {
  Range from;
  Range to;

  [[nodiscard]] Command by_driver(const Arena& arena) const {
    return DriverCopy{arena.place_of(to.begin), arena.place_of(from.begin), to.size()};
  }
};

// From the lower half of a range to the upper, in launches.
inline std::vector<Move> moves_between_halves(const MemoryContext& context, Range range) {
  const u64 shift = range.size() / 2;  // a multiple of 2 KiB, so still coalesced
  std::vector<Move> moves;
  for (const Range& from : context.pieces({range.begin, range.begin + shift})) {
    for (const Range& to : context.arena().stretches({from.begin + shift, from.end + shift}))
      moves.push_back({{to.begin - shift, to.end - shift}, to});
  }
  return moves;
}

// At most `bytes` and one launch long, and clear of known errors where it can be.
Range choose_block(MemoryContext& context, u64 bytes);

// These return the rate.
double upload(MemoryContext& context, Range block, std::byte* host);
double download(MemoryContext& context, Range block, std::byte* host);

std::vector<double> driver_memset(MemoryContext& context, Range range);
// From the lower half to the upper, which moves as many bytes as the range has.
std::vector<double> driver_copy(MemoryContext& context, Range range);

}  // namespace vramwalk
