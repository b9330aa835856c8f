// What a run that found nothing has not covered.
#pragma once

#include "model/result.h"

namespace vramwalk {

inline constexpr const char* kHeatGap = "heat";
inline constexpr const char* kTimeGap = "time";
inline constexpr const char* kMemoryGap = "memory";
inline constexpr const char* kClockGap = "clock";
inline constexpr const char* kTestsGap = "tests";

// A gap of any card is a gap of the run. One that another trial of the same card has closed is none.
Gaps find_gaps(const Result& result);

// Whether every card was tested nearly whole.
bool covers_every_card(const Result& result);

}  // namespace vramwalk
