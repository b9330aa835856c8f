// Tells what HSA_OVERRIDE_GFX_VERSION did from what the card did.
#pragma once

#include "model/result.h"

namespace vramwalk {

// Among the values of SafeOverrides.
inline constexpr const char* kNoOverride = "unset";

// The advice on safe values where nothing is known of the framework.
inline constexpr const char* kAskTargets =
    "A framework also needs code for the target. To see which value suits yours, run `vramwalk targets FOLDER` on the "
    "folder that it is installed in.";

bool differ_only_in_override(const TrialPlanned& one, const TrialPlanned& other);

// What went wrong only under an override becomes a target mismatch.
void blame_overrides(std::vector<TrialResult>& trials);

// For each AMD card on which values of the override were tried.
std::vector<SafeOverrides> find_safe_overrides(const Result& result);

}  // namespace vramwalk
