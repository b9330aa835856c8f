#pragma once

#include <vector>

#include "probes/rig/bench.h"

namespace vramwalk {

struct Move {
  Range from;
  Range to;

  [[nodiscard]] Command by_driver(const Arena& arena) const {
    return DriverCopy{arena.place_of(to.begin), arena.place_of(from.begin), to.size()};
  }
};

// From the lower half of a range to the upper, in launches.
inline std::vector<Move> moves_between_halves(const Bench& bench, Range range) {
  const u64 shift = range.size() / 2;  // a multiple of 2 KiB, so still coalesced
  std::vector<Move> moves;
  for (const Range& from : bench.arena().pieces({range.begin, range.begin + shift}, bench.strides().launch_bytes)) {
    for (const Range& to : bench.arena().stretches({from.begin + shift, from.end + shift})) {
      moves.push_back({{to.begin - shift, to.end - shift}, to});
    }
  }
  return moves;
}

}  // namespace vramwalk
