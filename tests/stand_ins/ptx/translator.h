// From the syntax of a kernel to its basic blocks, with a place for every register and variable.
#pragma once

#include "stand_ins/ptx/kernel.h"
#include "stand_ins/ptx/parser.h"

namespace vramwalk::sim::ptx {

Kernel translate(const Entry& entry);

}  // namespace vramwalk::sim::ptx
