// Turns what earlier releases stored into today's format. No other code knows that there were earlier ones.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>

namespace vramwalk {

// One line of a journal. Both functions leave today's format as it is, and throw nlohmann::json::exception for damage.
nlohmann::json upgraded_record(nlohmann::json record);

// A result keeps every value that it has, and gains the fields that it lacks. `from_journal` gives the result that the
// run's journal leads to today, or null, and is asked only about an old run.
nlohmann::json upgraded_result(nlohmann::json result, const std::function<nlohmann::json()>& from_journal);

}  // namespace vramwalk
