#pragma once

#include <optional>
#include <vector>

#include "core/result.h"

namespace vramwalk {

// A device's faults over all its workers: where they are, and what the next worker should touch.
class FaultHistory {
 public:
  static constexpr u64 kMaxRestarts = 24;

  void add_fault(const Finding& fault);
  void add_clean(const std::vector<Range>& ranges);

  [[nodiscard]] bool empty() const { return sightings_.empty(); }

  // Nothing where another worker would add nothing. `tested` is the range under test.
  [[nodiscard]] std::optional<Recovery> plan(Range tested, u64 restarts) const;

  // `recovered`: a later worker ran to its end.
  [[nodiscard]] std::vector<Finding> findings(bool recovered) const;

 private:
  // Faulting pieces with no clean memory between them.
  struct Zone {
    Range range;
    u64 pieces = 0;
    u64 faulting_bytes = 0;
  };

  [[nodiscard]] std::vector<Zone> zones() const;
  [[nodiscard]] std::vector<Leg> legs_through(Range gap) const;
  [[nodiscard]] Finding describe(const Zone& zone) const;

  std::vector<Finding> sightings_;  // faults in the tests, of which only the batch in flight is known
  std::vector<Range> located_;      // small pieces that faulted, in order of offset
  RangeSet clean_;
};

}  // namespace vramwalk
