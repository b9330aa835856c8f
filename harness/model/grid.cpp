#include "model/grid.h"

#include <set>

namespace vramwalk {

std::vector<u64> boundaries_up_to(u64 bytes) {
  std::vector<u64> boundaries{2 * kGiB, 3584 * kMiB};
  for (u64 power = 4 * kGiB; power != 0 && power <= bytes; power *= 2) boundaries.push_back(power);
  return filtered(boundaries, [&](u64 boundary) { return boundary <= bytes; });
}

std::vector<u64> size_steps(u64 largest) {
  std::set<u64> steps{largest};
  for (u64 bytes = kMiB; bytes <= kGiB; bytes *= 2) steps.insert(bytes);
  for (const u64 boundary : boundaries_up_to(largest + kBelowBoundary))
    steps.insert({boundary - kBelowBoundary, boundary + (4 * kKiB), boundary + (64 * kMiB)});
  return {steps.begin(), steps.upper_bound(largest)};
}

const GridCell* find_cell(const GridCells& grid, u64 bytes, std::string_view pattern) {
  const auto row = std::ranges::equal_range(grid, bytes, {}, &GridCell::bytes);
  const auto cell = std::ranges::find(row, pattern, &GridCell::pattern);
  return cell == row.end() ? nullptr : &*cell;
}

}  // namespace vramwalk
