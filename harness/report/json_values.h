// What the writers of JSON reports share.
#pragma once

#include "store/json_fields.h"

namespace vramwalk {

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
inline Json or_null(std::optional<double> value, double steps_in_one) {
  return value ? Json(rounded(*value, steps_in_one)) : Json();
}

}  // namespace vramwalk
