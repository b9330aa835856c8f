#pragma once

#include "probes/memory/rig/launcher.h"

namespace vramwalk {

// Merges the errors of one launch and gives each range its signature, by reading and writing its samples again.
// The wrong words must be as the launch left them. Afterwards the step's range must be filled anew.
std::vector<BadRange> diagnose(Launcher& launcher, const Step& step, const Outcome& outcome, u64 held_bytes,
                               Signature signature_if_persistent);

}  // namespace vramwalk
