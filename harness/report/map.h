// A card's memory, or its multiprocessors, as a strip of marks.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/range.h"
#include "model/verdict.h"

namespace vramwalk {

// How a place is drawn. Each has a symbol or a texture of its own, so colour is never the only signal.
struct Mark {
  int rank;  // the higher one hides the lower
  const char* meaning;
  char symbol;
  Verdict colour;
  const char* style;  // its class in a page

  bool operator<(const Mark& other) const { return rank < other.rank; }
  bool operator==(const Mark& other) const { return rank == other.rank; }
};

inline constexpr Mark kUntested{0, "not tested", '.', Verdict::incomplete, "untested"};
inline constexpr Mark kRightData{1, "right", '=', Verdict::pass, "right"};
inline constexpr Mark kSlowByDesign{2, "slow by design", '~', Verdict::pass, "designed"};
inline constexpr Mark kSlow{3, "slow", 'S', Verdict::degraded, "slow"};
inline constexpr Mark kWrong{4, "wrong", 'X', Verdict::fail, "wrong"};
inline constexpr Mark kStopped{5, "fault or hang", '!', Verdict::fail, "stopped"};

// A stretch of a map.
struct Patch {
  Range range;
  Mark mark;
};

// However small a patch is, it shows, and the worst lies on top. What no patch covers was not tested.
struct Map {
  std::string title;
  u64 length = 0;
  std::vector<Patch> patches{};
  // For a map of cells, such as multiprocessors, the name of each. Otherwise the length is in bytes.
  std::vector<std::string> cells{};

  [[nodiscard]] Mark worst_in(Range range) const {
    Mark worst = kUntested;
    for (const Patch& patch : patches) {
      if (patch.range.overlaps(range) && worst < patch.mark) worst = patch.mark;
    }
    return worst;
  }
};

}  // namespace vramwalk
