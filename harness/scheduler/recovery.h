#pragma once

#include "judge/trial_history.h"

namespace vramwalk {

// Where the next worker searches for the faults, and what it avoids. `tested` is the range under test.
Recovery plan_fault_search(const FaultHistory& faults, Range tested, u64 restarts);

// What a further worker should do, where the last one faulted, was interrupted or left the counters unread.
std::optional<Job> recovery_job(const TrialHistory& trial);

}  // namespace vramwalk
