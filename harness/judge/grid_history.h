#pragma once

#include "model/trial_result.h"

namespace vramwalk {

// The grid of a trial's walks, over all its workers. A fault in a cell is kept here and not in the FaultHistory, since
// the walk itself places it: the search of the arena would not meet one that needs a certain size or pattern.
class GridHistory {
 public:
  void add(const CellTried& tried);
  // `fault` is the finding that it would be by itself, and `error` the driver's word for it. `tested` is the part of
  // every buffer that the walk covers.
  void add_fault(const CellInProgress& in_progress, const Finding& fault, const std::string& error, Range tested);
  void add_hang(const CellInProgress& cell);
  // For a fault or a hang whose progress names no cell. It is that of a cell which has only begun, if there is one.
  void fail_begun_cell();

  [[nodiscard]] u64 fault_count() const { return fault_count_; }
  // One for each set of patterns that fault alike, and one for each fault that was not seen to last.
  [[nodiscard]] std::vector<Finding> findings() const;
  // Needs the speed map in `result`.
  void report_to(TrialResult& result) const;

 private:
  // The first fault of a cell.
  struct FirstFault {
    u64 bytes = 0;
    std::string pattern;
    Finding finding;
    std::string error;
  };

  GridCell& cell_at(u64 bytes, const std::string& pattern);

  GridCells cells_;
  u64 largest_bytes_ = 0;
  std::optional<GridCell> begun_;
  Range tested_;
  std::vector<FirstFault> first_faults_;
  u64 fault_count_ = 0;
};

}  // namespace vramwalk
