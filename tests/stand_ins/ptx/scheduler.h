// Runs a grid. All its warps are resident and take turns, so that it moves through memory as one front.
#pragma once

#include "stand_ins/ptx/kernel.h"

namespace vramwalk::sim::ptx {

void run_grid(const Kernel& kernel, u32 blocks, u32 threads, std::span<const std::byte> parameters,
              const GlobalMemory& memory);

}  // namespace vramwalk::sim::ptx
