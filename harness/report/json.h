// The documents of --json. results/ has a schema for each.
#pragma once

#include <string>
#include <vector>

#include "core/result.h"

namespace vramwalk {

std::string result_json(const Result& result, const std::string& folder);
std::string inventory_json(const Inventory& inventory);
std::string suites_json(const std::vector<SuiteSource>& suites);
std::string explanation_json(const Explanation& explanation);
std::string error_json(const std::string& message);

}  // namespace vramwalk
