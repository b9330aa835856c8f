// What the writers of JSON share.
#pragma once

#include <nlohmann/json.hpp>

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "core/text.h"

namespace vramwalk::json {

using Json = nlohmann::ordered_json;

inline std::string document(const Json& json) {
  return with_controls_escaped(json.dump(2, ' ', false, Json::error_handler_t::replace)) + "\n";
}

inline double rounded(double value, double steps_in_one) { return std::round(value * steps_in_one) / steps_in_one; }
inline double rate(double gbps) { return rounded(gbps, 100); }
inline double duration(double seconds) { return rounded(seconds, 1e6); }

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <class Item, class Convert>
Json array_of(const std::vector<Item>& items, Convert convert) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(item));
  return array;
}

}  // namespace vramwalk::json
