// Takes the place of kernels/memory/dispatch.h, so that an image has the real entry points with nothing in them.
// That compiles ten times as fast, and is all that a stand-in needs.
#pragma once

#include "kernels/memory/launch.h"
#include "kernels/platform.h"

namespace vramwalk::kernels {

template <Action kAction, u32 kLoads, class Block>
VRAMWALK_INLINE void run(Block& /*block*/, const Memory& /*memory*/, const WalkArguments& /*arguments*/) {}

}  // namespace vramwalk::kernels
