// The instructions that compute one register from others.
#pragma once

#include "stand_ins/ptx/kernel.h"

namespace vramwalk::sim::ptx {

std::optional<Operation> arithmetic_operation(std::string_view opcode);

}  // namespace vramwalk::sim::ptx
