#pragma once

#include "report/chart.h"

namespace vramwalk::html {

// A figure with the chart as SVG. Empty where there is no point.
std::string draw(const Chart& chart);

}  // namespace vramwalk::html
