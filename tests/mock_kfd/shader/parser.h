#pragma once

#include <optional>
#include <string_view>

#include "mock_kfd/shader/instruction.h"

namespace vramwalk::mock_kfd {

// Reads a line of LLVM's AMDGPU assembly. Nothing where its name, an operand or a modifier is not implemented.
std::optional<Instruction> parse_instruction(std::string_view line);

}  // namespace vramwalk::mock_kfd
