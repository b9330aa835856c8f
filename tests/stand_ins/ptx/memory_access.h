// Loads, stores and atomics.
#pragma once

#include "stand_ins/ptx/kernel.h"

namespace vramwalk::sim::ptx {

// Generic addresses reach shared, local and parameter memory through windows far above any device address.
inline constexpr u64 kWindowBytes = 256 * kTiB;
constexpr u64 window_of(Space space) { return static_cast<u64>(space) * kWindowBytes; }

std::optional<Operation> memory_operation(std::string_view opcode);

}  // namespace vramwalk::sim::ptx
