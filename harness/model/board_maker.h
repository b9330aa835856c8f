#pragma once

#include <string>

#include "base/range.h"

namespace vramwalk {

// By a card's PCI subsystem ID. A maker that is not known is given by its number.
std::string board_maker_of(u32 subsystem);

// As lspci prints it: "1458:403b".
std::string format_subsystem(u32 subsystem);

}  // namespace vramwalk
