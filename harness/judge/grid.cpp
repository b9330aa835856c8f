#include "judge/grid.h"

#include <tuple>

#include "base/text.h"
#include "base/units.h"

namespace vramwalk {
namespace {

// Those that were tested, in order of size.
GridCells column_of(const GridCells& grid, std::string_view pattern) {
  return filtered(grid,
                  [&](const GridCell& cell) { return cell.pattern == pattern && cell.status != CellStatus::skipped; });
}

// One for each row of neighbouring sizes in which the pattern faults.
std::vector<GridFault> faults_in_column(const GridCells& column) {
  std::vector<GridFault> faults;
  u64 right_bytes = 0;
  for (const GridCell& cell : column) {
    const bool follows_fault = !faults.empty() && faults.back().goes_on;
    if (!cell.has_lasting_fault()) {
      if (follows_fault) faults.back().goes_on = false;
      right_bytes = cell.bytes;
    } else if (follows_fault) {
      faults.back().last_bytes = cell.bytes;
    } else {
      const CellFault fault = cell.fault.value_or(CellFault{});
      faults.push_back({{cell.pattern}, cell.bytes, cell.bytes, right_bytes, true, fault.offset, fault.access});
    }
  }
  return faults;
}

// "1- and 2-byte reads", "strided (4 KiB) and random accesses".
std::string describe_patterns(const std::vector<std::string>& names, const std::string& noun) {
  if (includes(names, kSequential)) return "plain sequential " + noun;
  std::vector<std::string> widths;
  std::vector<std::string> strides;
  std::vector<std::string> kinds;
  for (const AccessPattern& pattern : kAccessPatterns) {
    if (!includes(names, pattern.name)) continue;
    if (pattern.is_of_width()) {
      widths.push_back(fmt::format("{}-", pattern.width));
    } else if (pattern.order == AccessOrder::strided) {
      strides.push_back(format_bytes(pattern.stride_bytes));
    } else {
      kinds.emplace_back(pattern.name);
    }
  }
  if (!strides.empty()) kinds.insert(kinds.begin(), "strided (" + joined(strides) + ")");
  if (!widths.empty()) widths.back() += "byte";
  extend(widths, kinds);
  return listed(widths) + " " + noun;
}

// The median at the other sizes. On a card with slow memory, in which most buffers may lie, it is the rate that the
// fastest quarter reach.
double usual_gbps_in(const GridCells& grid, const GridCell& own, bool has_slow_memory) {
  std::vector<double> rates;
  for (const GridCell& cell : grid) {
    if (cell.pattern == own.pattern && cell.bytes != own.bytes && cell.fastest_gbps > 0)
      rates.push_back(cell.fastest_gbps);
  }
  std::ranges::sort(rates, std::greater());
  return rates.empty() ? 0 : rates[rates.size() / (has_slow_memory ? 4 : 2)];
}

}  // namespace

std::vector<GridFault> lasting_faults_in(const GridCells& grid) {
  const auto kind_of = [](const GridFault& fault) {
    return std::tie(fault.first_bytes, fault.goes_on, fault.offset, fault.access);
  };
  std::vector<GridFault> groups;
  for (const AccessPattern& pattern : kAccessPatterns) {
    for (const GridFault& fault : faults_in_column(column_of(grid, pattern.name))) {
      const auto same = std::ranges::find(groups, kind_of(fault), kind_of);
      if (same == groups.end()) {
        groups.push_back(fault);
      } else {
        same->patterns.emplace_back(pattern.name);
        same->last_bytes = std::max(same->last_bytes, fault.last_bytes);
      }
    }
  }
  return groups;
}

std::string describe_fault(const GridFault& fault) {
  const std::string what = describe_patterns(fault.patterns, fault.access ? name_of(*fault.access) : "accesses");
  if (!fault.goes_on) {
    const std::string last = fault.last_bytes == fault.first_bytes ? "" : " to " + describe_size(fault.last_bytes);
    return fmt::format("{} fault in buffers of {}{}, though not in larger ones", what, describe_size(fault.first_bytes),
                       last);
  }
  // Where a smaller buffer has that offset too, it is the size that matters.
  if (fault.offset && *fault.offset >= fault.right_bytes)
    return fmt::format("{} fault from {} on", what, describe_size(*fault.offset));
  if (fault.right_bytes == 0) return what + " fault at every size that was tried";
  return fmt::format("{} fault in buffers from {} on", what, describe_size(fault.first_bytes));
}

std::optional<std::string> wrong_pattern_clue(const GridCells& grid) {
  std::vector<std::string> patterns;
  std::vector<u64> sizes;
  for (const GridCell& cell : grid) {
    if (cell.status != CellStatus::wrong) continue;
    add_once(patterns, cell.pattern);
    add_once(sizes, cell.bytes);
  }
  // An error that comes now and then falls into any cell, so a pattern must go wrong in each buffer from some size on.
  const auto is_steady = [&](const std::string& pattern) {
    return std::ranges::all_of(column_of(grid, pattern), [&](const GridCell& cell) {
      return cell.bytes < sizes.front() || cell.status == CellStatus::wrong;
    });
  };
  if (sizes.size() < 2 || includes(patterns, kSequential) || !std::ranges::all_of(patterns, is_steady))
    return std::nullopt;
  return fmt::format("In the walk, only {} went wrong, in buffers from {} on.", describe_patterns(patterns, "accesses"),
                     describe_size(sizes.front()));
}

void mark_slow_cells(GridCells& grid, const std::vector<SpeedBin>& speeds) {
  constexpr double kSlowShare = 0.6;
  const std::vector<Range> slow = transformed(filtered(speeds, &SpeedBin::slow), &SpeedBin::range);
  const auto pace_of = [&](u64 bytes) {
    const GridCell* const sequential = find_cell(grid, bytes, kSequential);
    if (sequential == nullptr || !(sequential->fastest_gbps > 0)) return 1.0;
    return sequential->fastest_gbps /
           std::max(sequential->fastest_gbps, usual_gbps_in(grid, *sequential, !slow.empty()));
  };
  for (GridCell& cell : grid) {
    if (cell.status != CellStatus::right || !(cell.slowest_gbps > 0)) continue;
    // A card can drop its clocks between two buffers. So one that streams slowly throughout sets a lower standard for
    // its cells, unless the map shows that it lies in slow memory.
    const bool is_in_slow_memory = without({{0, cell.bytes}}, slow).empty();
    // Its bins have been judged.
    if (cell.pattern == kSequential && !is_in_slow_memory) continue;
    const double pace = is_in_slow_memory ? 1 : pace_of(cell.bytes);
    if (cell.slowest_gbps < kSlowShare * pace * usual_gbps_in(grid, cell, !slow.empty()))
      cell.status = CellStatus::slow;
  }
}

std::string describe_size(u64 bytes) {
  constexpr u64 kNear = 128 * kMiB;
  const auto in_gibibytes = [](u64 size) { return fmt::format("{:g} GiB", ratio(size, kGiB)); };
  if (bytes == kGiB) return in_gibibytes(bytes);
  for (const u64 boundary : boundaries_up_to(bytes + kBelowBoundary)) {
    if (bytes == boundary) return in_gibibytes(bytes);
    if (bytes < boundary) return in_gibibytes(boundary) + " - " + format_bytes(boundary - bytes);
    if (bytes - boundary <= kNear) return in_gibibytes(boundary) + " + " + format_bytes(bytes - boundary);
  }
  return format_bytes(bytes);
}

}  // namespace vramwalk
