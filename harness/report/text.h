// Reports for people. Whatever came from a driver or a user is made printable here.
#pragma once

#include <string>
#include <vector>

#include "report/palette.h"

namespace vramwalk {

std::string result_text(const Result& result, const std::string& folder, const Palette& palette);
std::string inventory_text(const Inventory& inventory, const Palette& palette);
std::string suites_text(const std::vector<SuiteSource>& suites, const Palette& palette);

}  // namespace vramwalk
