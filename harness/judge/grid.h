// What the cells of a walk's grid come to.
#pragma once

#include "model/grid.h"
#include "model/measurement.h"

namespace vramwalk {

// Patterns that begin to fault in the same buffer and the same way, and did so again.
struct GridFault {
  std::vector<std::string> patterns;
  u64 first_bytes = 0;  // of the smallest buffer in which they fault, and of the largest
  u64 last_bytes = 0;
  u64 right_bytes = 0;   // of the largest smaller one that was tested; zero where there is none
  bool goes_on = false;  // no larger buffer is free of it
  std::optional<u64> offset{};
  std::optional<AccessKind> access{};
};

std::vector<GridFault> lasting_faults_in(const GridCells& grid);

// "1- and 2-byte reads fault from 3.5 GiB on".
std::string describe_fault(const GridFault& fault);

// Where only some patterns give wrong data in memory that is right when it is streamed, a sentence that says which.
std::optional<std::string> wrong_pattern_clue(const GridCells& grid);

// Those with a part that is far slower than the same pattern is at other sizes. `speeds` is the map of the arena.
void mark_slow_cells(GridCells& grid, const std::vector<SpeedBin>& speeds);

// "3.5 GiB", "3.5 GiB + 4 KiB". A size beside a boundary differs from it by too little for the usual rounding.
std::string describe_size(u64 bytes);

}  // namespace vramwalk
