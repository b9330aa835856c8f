// Visits everything that a struct holds.
#pragma once

#include <optional>
#include <ranges>
#include <string>
#include <tuple>
#include <variant>

// Lists the fields of a struct. It does not compile unless the list is whole.
#define VRAMWALK_FIELDS(Type, ...)     \
  inline auto fields_of(Type& whole) { \
    auto& [__VA_ARGS__] = whole;       \
    return std::tie(__VA_ARGS__);      \
  }

namespace vramwalk {

// Calls `visit` on `value`, and then on each of its fields and elements, all the way down. A map's keys are left out.
template <class Value, class Visit>
void for_each_value(Value& value, const Visit& visit) {
  visit(value);
  const auto descend = [&](auto&... parts) { (for_each_value(parts, visit), ...); };
  if constexpr (requires { fields_of(value); }) {
    std::apply(descend, fields_of(value));
  } else if constexpr (requires { value.has_value(); }) {
    if (value) descend(*value);
  } else if constexpr (requires { std::variant_size<Value>::value; }) {
    std::visit(descend, value);
  } else if constexpr (requires { typename Value::mapped_type; }) {
    for (auto& [key, element] : value) descend(element);
  } else if constexpr (std::ranges::range<Value> && !std::is_base_of_v<std::string, Value>) {
    for (auto& element : value) descend(element);
  } else {
    static_assert(std::is_scalar_v<Value> || std::is_empty_v<Value> || std::is_base_of_v<std::string, Value>,
                  "list this type's fields with VRAMWALK_FIELDS");
  }
}

}  // namespace vramwalk
