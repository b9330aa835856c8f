// Which cells of a walk's grid are still to be tested after faults. Each fault costs a worker, and may reset the card,
// so a defect is provoked only as often as it takes to place it.
#pragma once

#include "model/grid.h"

namespace vramwalk {

// `search` first goes through the buffer in small pieces, so that a fault is placed, and then tests the cell.
VRAMWALK_ENUM(CellPlan, test, search, skip, done)

// `known` is the grid of the earlier workers. With `is_resumed`, their round goes on, and its cells are not repeated.
CellPlan plan_cell(const GridCells& known, bool is_resumed, u64 bytes, std::string_view pattern);

}  // namespace vramwalk
