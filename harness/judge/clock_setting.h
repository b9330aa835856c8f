// A memory clock in the units of the tools that set it, which differ from the driver's figure and from each other.
#pragma once

#include "model/trial_result.h"

namespace vramwalk {

// The megahertz that an offset adds to the clock, which is what MSI Afterburner shows. Nothing where the card tells no
// offset.
std::optional<double> offset_mhz_of(const ClockTable& clocks, std::optional<double> driver_offset);

// "+300 MHz", or "3300 MHz" where the card tells no offset.
std::string describe_setting(const ClockTable& clocks, const ClockStep& step);

// A sentence that says what to enter in each tool to stay at or below this step.
std::string advice_on_setting(const TrialResult& trial, const ClockStep& step);

}  // namespace vramwalk
