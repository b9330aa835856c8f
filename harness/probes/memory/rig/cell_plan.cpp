#include "probes/memory/rig/cell_plan.h"

#include <ranges>

namespace vramwalk {
namespace {

// The largest smaller buffer that was tested in this pattern, or null.
const GridCell* cell_before(const GridCells& grid, u64 bytes, std::string_view pattern) {
  for (const GridCell& cell : std::views::reverse(grid)) {
    if (cell.bytes < bytes && cell.pattern == pattern && cell.status != CellStatus::skipped) return &cell;
  }
  return nullptr;
}

// Whether some pattern has faulted at two sizes in a row, of which this is one. Larger buffers would fault too.
bool lasts_beyond(const GridCells& grid, u64 bytes) {
  return std::ranges::any_of(grid, [&](const GridCell& cell) {
    const GridCell* const before = cell.has_lasting_fault() ? cell_before(grid, cell.bytes, cell.pattern) : nullptr;
    return before != nullptr && before->has_lasting_fault() && (cell.bytes == bytes || before->bytes == bytes);
  });
}

bool would_fault(const GridCells& grid, u64 bytes, std::string_view pattern) {
  const GridCell* const before = cell_before(grid, bytes, pattern);
  return before != nullptr && before->has_lasting_fault() && lasts_beyond(grid, before->bytes);
}

}  // namespace

CellPlan plan_cell(const GridCells& known, bool is_resumed, u64 bytes, std::string_view pattern) {
  if (const GridCell* const own = find_cell(known, bytes, pattern)) {
    if (is_resumed && own->fault && !own->fault->intermittent) return CellPlan::search;
    const bool is_settled = is_resumed || own->has_lasting_fault() || own->status == CellStatus::skipped;
    return is_settled ? CellPlan::done : CellPlan::test;
  }
  // Every pattern is checked by the kernels of the sequential one.
  const GridCell* const sequential = find_cell(known, bytes, kSequential);
  if ((sequential != nullptr && sequential->has_lasting_fault()) || would_fault(known, bytes, kSequential) ||
      would_fault(known, bytes, pattern))
    return CellPlan::skip;
  const GridCell* const before = cell_before(known, bytes, pattern);
  const auto is_beside_fault = [&](const GridCell& cell) {
    return (cell.bytes == bytes || &cell == before) && cell.has_lasting_fault();
  };
  return std::ranges::any_of(known, is_beside_fault) ? CellPlan::search : CellPlan::test;
}

}  // namespace vramwalk
