#pragma once

#include "stand_ins/card_spec.h"

namespace vramwalk::sim {

// The cards after ROCm has read HSA_OVERRIDE_GFX_VERSION and looked their targets up, and with its way of faulting.
// `version` is the library's, unless the first card names another.
std::vector<CardSpec> as_rocm_sees(std::vector<CardSpec> cards, u64 version);

}  // namespace vramwalk::sim
