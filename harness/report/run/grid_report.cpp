#include "report/run/grid_report.h"

#include <set>
#include <span>

#include "base/text.h"
#include "base/units.h"
#include "judge/grid.h"

namespace vramwalk {
namespace {

using GridTrials = std::vector<const TrialResult*>;

constexpr const char* kColumns =
    "The columns: streamed up and down; accesses of 1 to 16 bytes; strides of 128 bytes to 4 MiB; random order. All "
    "but "
    "the first two cover only the ends of a buffer, and its boundaries such as 2 GiB.";

// Where --range has left out the start or the end of the larger buffers.
std::string describe_limits(const MemoryResult& memory) {
  if (memory.tested.empty()) return "";
  const Range tested{memory.tested.front().begin, memory.tested.back().end};
  if (tested.begin == 0 && tested.end >= memory.grid.back().bytes) return "";
  return fmt::format(" Only the offsets from {} to {} were tested.", format_bytes(tested.begin),
                     format_bytes(tested.end));
}

Mark mark_of_cell(const GridCell& cell, const TrialResult& trial) {
  switch (cell.status) {
    case CellStatus::right: return kRightData;
    case CellStatus::wrong: return kWrong;
    case CellStatus::fault: return kStopped;
    case CellStatus::skipped: return kUntested;
    case CellStatus::slow: break;
  }
  const auto slow = filtered(trial.findings, [](const Finding& each) { return each.slowness.has_value(); });
  const auto explains_it = [&](const Finding& each) { return each.is_by_design() && each.range.begin < cell.bytes; };
  return !slow.empty() && std::ranges::all_of(slow, explains_it) ? kSlowByDesign : kSlowCell;
}

// The values of the variables, in their order.
std::string values_of_environment(const TrialResult& trial) {
  const auto value_of = [](const Variable& variable) {
    return variable.value == "" ? "''" : variable.value.value_or("unset");
  };
  const Environment& environment = trial.plan.job.environment;
  return environment.empty() ? "unset" : joined(transformed(environment, value_of), ",");
}

HeatMap heat_map_of(const GridTrials& trials, std::string title) {
  // A real grid has under 50 rows, and a stored result may claim any number.
  constexpr size_t kMostRows = 200;
  // Each process is granted a slightly different largest buffer.
  const auto is_in_last_row = [&](const GridCell& cell, const TrialResult& trial) {
    return trials.size() > 1 && cell.bytes == trial.memory.largest_buffer_bytes;
  };
  bool has_last_row = false;
  std::set<u64> all_sizes;
  std::set<std::string> tried;
  for (const TrialResult* trial : trials) {
    for (const GridCell& cell : trial->memory.grid) {
      if (!is_in_last_row(cell, *trial)) all_sizes.insert(cell.bytes);
      has_last_row = has_last_row || is_in_last_row(cell, *trial);
      tried.insert(cell.pattern);
    }
  }
  std::vector<u64> sizes(all_sizes.begin(), all_sizes.end());
  sizes.resize(std::min(sizes.size(), kMostRows));
  // The runs of earlier versions have only the first.
  const size_t columns = tried.size() > 1 ? kAccessPatterns.size() : 1;
  const auto patterns = std::span(kAccessPatterns).first(columns);
  HeatMap map{std::move(title), transformed(sizes, describe_size),
              transformed(patterns, [](const AccessPattern& each) { return std::string(each.heading); })};
  map.legend = columns > 1 ? kColumns : "The one column is a sequential read.";
  if (trials.size() == 1) map.legend += describe_limits(trials.front()->memory);
  if (has_last_row) map.row_names.emplace_back("largest");
  for (const TrialResult* trial : trials) {
    std::vector<u64> own_sizes = sizes;
    if (has_last_row) own_sizes.push_back(trial->memory.largest_buffer_bytes);
    HeatPanel& panel = map.panels.emplace_back(HeatPanel{values_of_environment(*trial)});
    for (const u64 bytes : own_sizes) {
      panel.rows.push_back(transformed(patterns, [&](const AccessPattern& pattern) {
        const GridCell* const cell = find_cell(trial->memory.grid, bytes, pattern.name);
        return cell == nullptr ? HeatCell{} : HeatCell{mark_of_cell(*cell, *trial), cell->gbps};
      }));
    }
  }
  return map;
}

// Those of the same suite on the same device, this one among them.
GridTrials walks_like(const TrialResult& trial, const Result& result) {
  GridTrials trials;
  for (const TrialResult& other : result.trials) {
    if (other.info.id() == trial.info.id() && other.plan.suite_name == trial.plan.suite_name &&
        !other.memory.grid.empty())
      trials.push_back(&other);
  }
  return trials;
}

}  // namespace

HeatMap grid_map(const TrialResult& trial) {
  if (trial.memory.grid.empty()) return {};
  return heat_map_of({&trial}, "Read rate in GB/s, by size of buffer and pattern of access");
}

bool is_beside_other_grids(const TrialResult& trial, const Result& result) {
  return !trial.memory.grid.empty() && walks_like(trial, result).size() > 1;
}

Blocks grids_by_environment(const Result& result) {
  Blocks blocks;
  for (const TrialResult& trial : result.trials) {
    if (!is_beside_other_grids(trial, result)) continue;
    const GridTrials trials = walks_like(trial, result);
    if (trials.front() != &trial) continue;
    const Environment& named = std::ranges::max(trials, {}, [](const auto* each) {
                                 return each->plan.job.environment.size();
                               })->plan.job.environment;
    blocks.emplace_back(
        heat_map_of(trials, fmt::format("Sizes of buffer and patterns of access on {}, for each value of {}",
                                        trial.info.id(), listed(transformed(named, &Variable::name)))));
  }
  return blocks;
}

}  // namespace vramwalk
