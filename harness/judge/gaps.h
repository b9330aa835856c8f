// What a run that found nothing has not covered.
#pragma once

#include "model/result.h"

namespace vramwalk {

inline constexpr const char* kHeatGap = "heat";

// A gap of any card is a gap of the run. One that another trial of the same card has closed is none.
Gaps find_gaps(const Result& result);

// Whether every card was tested nearly whole.
bool covers_every_card(const Result& result);

// "Not covered: ... Next: ...", or nothing where there are no gaps.
std::string describe_gaps(const Gaps& gaps);

}  // namespace vramwalk
