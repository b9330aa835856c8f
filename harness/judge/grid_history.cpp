#include "judge/grid_history.h"

#include "judge/grid.h"

namespace vramwalk {

GridCell& GridHistory::cell_at(u64 bytes, const std::string& pattern) {
  const auto row = std::ranges::equal_range(cells_, bytes, {}, &GridCell::bytes);
  const auto cell = std::ranges::find(row, pattern, &GridCell::pattern);
  return cell != row.end() ? *cell : *cells_.insert(row.end(), {bytes, pattern});
}

void GridHistory::add(const CellTried& tried) {
  largest_bytes_ = tried.largest_bytes;
  begun_ = tried.has_only_begun ? std::optional(tried.cell) : std::nullopt;
  GridCell& cell = cell_at(tried.cell.bytes, tried.cell.pattern);
  if (cell.fault) {
    if (!cell.fault->intermittent) cell.fault->intermittent = true;
  } else if (cell.status == CellStatus::skipped || tried.cell.status == CellStatus::wrong) {
    cell = tried.cell;
  }
}

void GridHistory::add_fault(const CellInProgress& in_progress, const Finding& fault, const std::string& error,
                            Range tested) {
  tested_ = tested;
  ++fault_count_;
  largest_bytes_ = in_progress.largest_bytes;
  GridCell& cell = cell_at(in_progress.bytes, in_progress.pattern);
  if (!cell.fault) first_faults_.push_back({cell.bytes, cell.pattern, fault, error});
  cell = {cell.bytes, cell.pattern, CellStatus::fault, 0,
          CellFault{in_progress.is_suspect ? std::optional(false) : std::nullopt}};
  if (!in_progress.searched || fault.range.empty()) return;
  // A fault in the very first piece may begin anywhere below it.
  cell.fault = {false, fault.range.begin > tested.begin ? std::optional(fault.range.begin) : std::nullopt,
                in_progress.searched};
}

void GridHistory::add_hang(const CellInProgress& cell) { cell_at(cell.bytes, cell.pattern).status = CellStatus::fault; }

void GridHistory::fail_begun_cell() {
  if (begun_) cell_at(begun_->bytes, begun_->pattern).status = CellStatus::fault;
}

std::vector<Finding> GridHistory::findings() const {
  std::vector<Finding> findings;
  const std::vector<GridFault> groups = lasting_faults_in(cells_);
  for (const FirstFault& first : first_faults_) {
    const CellFault fault = find_cell(cells_, first.bytes, first.pattern)->fault.value_or(CellFault{});
    Finding finding = first.finding;
    finding.intermittent = fault.intermittent;
    if (fault.intermittent == true) finding.message += "; intermittent: it did not come back in a new worker";
    if (fault.intermittent == false) {
      const auto group = std::ranges::find_if(groups, [&](const GridFault& each) {
        return each.first_bytes == first.bytes && each.patterns.front() == first.pattern;
      });
      if (group == groups.end()) continue;
      finding.message = fmt::format("{} ({})", describe_fault(*group), first.error);
      if (group->access)
        finding.range =
            tested_.clipped_to({group->offset.value_or(0), group->goes_on ? largest_bytes_ : group->last_bytes});
    }
    findings.push_back(finding);
  }
  return findings;
}

void GridHistory::report_to(TrialResult& result) const {
  result.memory.grid = cells_;
  result.memory.largest_buffer_bytes = largest_bytes_;
  if (result.info.kind == MemoryKind::discrete) mark_slow_cells(result.memory.grid, result.memory.speeds);
}

}  // namespace vramwalk
