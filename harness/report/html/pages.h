// Reports as single files of HTML, which need no network and run no script.
#pragma once

#include "analysis/comparison.h"
#include "analysis/fleet.h"

namespace vramwalk {

std::string result_html(const Result& result);
std::string comparison_html(const Comparison& comparison);
std::string fleet_html(const Fleet& fleet);

}  // namespace vramwalk
