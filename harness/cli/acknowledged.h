// The file of `check --acknowledged`. Each line has a boot's ID, a card's PCI address, and the position in the kernel's
// log up to which that card has been failed.
#pragma once

#include "model/result.h"

namespace vramwalk {

// The positions of this boot, by PCI address. A file that cannot be read has none.
std::map<std::string, u64> read_acknowledged(const std::string& file);
// Adds the cards that have failed. Trouble with the file is only told on standard error.
void acknowledge_failures(const std::string& file, const Result& result);

}  // namespace vramwalk
