#pragma once

#include "model/result.h"

namespace vramwalk {

// A device's faults over all its workers: where they are, and what is known to be clean.
class FaultHistory {
 public:
  static constexpr u64 kMaxRestarts = 24;

  // Faulting pieces with no clean memory between them.
  struct Zone {
    Range range;
    u64 pieces = 0;
    u64 faulting_bytes = 0;
  };

  void add_fault(const Finding& fault);
  void add_clean(const std::vector<Range>& ranges);

  [[nodiscard]] bool empty() const { return first_faults_.empty(); }

  [[nodiscard]] bool is_worth_a_search(u64 restarts) const;
  [[nodiscard]] std::vector<Zone> zones() const;
  [[nodiscard]] const std::vector<Finding>& first_faults() const { return first_faults_; }
  [[nodiscard]] const std::vector<Range>& located() const { return located_; }
  [[nodiscard]] const RangeSet& clean() const { return clean_; }
  // `recovered`: a later worker ran to its end.
  [[nodiscard]] std::vector<Finding> findings(bool recovered) const;

 private:
  [[nodiscard]] Finding finding_for(const Zone& zone, bool is_alone) const;

  std::vector<Finding> first_faults_;  // faults in the tests, of which only the batch in flight is known
  std::vector<Range> located_;         // small pieces that faulted, in order of offset
  RangeSet clean_;
};

}  // namespace vramwalk
