// Tells what HSA_OVERRIDE_GFX_VERSION did from what the card did.
#pragma once

#include <vector>

#include "core/result.h"

namespace vramwalk {

bool differ_only_in_override(const TrialPlanned& one, const TrialPlanned& other);

// The same trial without its override, where it went wrong under one.
std::optional<TrialPlanned> control_for(const TrialPlanned& trial, TrialOutcome outcome);

// What went wrong only under an override becomes a target mismatch.
void blame_overrides(std::vector<DeviceResult>& trials);

// For each AMD card on which values of the override were tried.
std::vector<SafeOverrides> find_safe_overrides(const Result& result);

}  // namespace vramwalk
