// Visits everything that a struct holds.
#pragma once

#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <variant>

// Lists the fields of a struct in their order, under the names that they have in JSON. It does not compile unless the
// list is whole. Those names are released, so they stay when a member is renamed.
#define VRAMWALK_FIELDS(Type, ...)                     \
  template <class Visit>                               \
  void visit_fields(Type& whole, const Visit& visit) { \
    auto& [__VA_ARGS__] = whole;                       \
    visit(#__VA_ARGS__, __VA_ARGS__);                  \
  }

namespace vramwalk {

// The same for an event, with its name in the journal.
#define VRAMWALK_EVENT(Type, name, ...)                                       \
  constexpr const char* event_name(std::type_identity<Type>) { return name; } \
  __VA_OPT__(VRAMWALK_FIELDS(Type, __VA_ARGS__))

template <class Value>
concept HasFields = requires(Value& value, int visit) { visit_fields(value, visit); };

// Calls `visit` on `value`, and then on each of its fields and elements, all the way down. A map's keys are left out.
template <class Value, class Visit>
void for_each_value(Value& value, const Visit& visit) {
  visit(value);
  const auto descend = [&](auto&... parts) { (for_each_value(parts, visit), ...); };
  if constexpr (HasFields<Value>) {
    visit_fields(value, [&](const char* /*names*/, auto&... fields) { descend(fields...); });
  } else if constexpr (requires { value.has_value(); }) {
    if (value) descend(*value);
  } else if constexpr (requires { value.valueless_by_exception(); }) {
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

// Text that identifies a machine or a card. `report --redact` empties it, and takes it out of every other text.
struct PrivateText : std::string {
  using std::string::string;
  PrivateText() = default;
  PrivateText(std::string text) : std::string(std::move(text)) {}
};

}  // namespace vramwalk
