#pragma once

#include "report/memory_picture.h"

namespace vramwalk {

// How one multiprocessor is drawn.
struct UnitMark {
  std::optional<u32> id;  // that of one which did not run is unknown
  Mark mark;
};

// One for each multiprocessor, in the order of their numbers. Empty where no test of the chip ran.
std::vector<UnitMark> unit_marks(const TrialResult& trial);

// "Multiprocessors: 132 of 132 tested".
std::string describe_units(const TrialResult& trial);

// That line, and a symbol for each multiprocessor.
std::string units_text(const TrialResult& trial, const Palette& palette);

}  // namespace vramwalk
