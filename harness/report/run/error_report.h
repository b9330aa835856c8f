#pragma once

#include "model/trial_result.h"
#include "report/document.h"

namespace vramwalk {

// "1,024 wrong reads".
std::string describe_wrong_reads(u64 count);

// How often the memory read wrong, by bit and by direction.
Blocks errors_by_bit(const TrialResult& trial);

}  // namespace vramwalk
