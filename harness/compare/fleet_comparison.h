#pragma once

#include "compare/comparison.h"
#include "fleet/fleet.h"

namespace vramwalk {

// Each node's latest run of a suite against its own in the base, card by card. It takes a few nodes at a time, so that
// two large fleets need not be in memory.
class FleetComparison {
 public:
  FleetComparison(const std::string& base_name, const std::string& next_name, const CompareOptions& options)
      : options_(options), whole_{base_name, next_name, options.threshold} {}

  // All the runs of some nodes. Throws InputError for one that names no node.
  void add(const std::vector<Result>& base, const std::vector<Result>& next);
  // Throws InputError where the two have no node and suite in common.
  Comparison finish(const std::vector<DamagedRun>& damaged) &&;

 private:
  CompareOptions options_;
  Comparison whole_;
  bool has_pair_ = false;
  u64 replaced_in_base_ = 0;  // runs that the same node ran again
  u64 replaced_in_next_ = 0;
  u64 bad_runs_ = 0;  // the new ones that fail or are degraded
};

}  // namespace vramwalk
