// What became of a device that failed in an earlier run.
#pragma once

#include "model/trial_result.h"

namespace vramwalk {

// Whether the later run shows the failure to be gone.
VRAMWALK_ENUM(RepairOutcome, passes_now, still_fails, unproved)

// That outcome, with the words that explain it.
struct Repair {
  RepairOutcome outcome = RepairOutcome::unproved;
  std::string remark{};
};

// Nothing where it had not failed. The seconds are those of each whole run.
std::optional<Repair> judge_repair(const TrialResult& before, const TrialResult& after, double seconds_before,
                                   double seconds_after);

// "failed before, passes now".
std::string describe_repair(const Repair& repair);

}  // namespace vramwalk
