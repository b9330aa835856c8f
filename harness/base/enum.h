// Enums whose names are written to files and reports.
#pragma once

#include <algorithm>
#include <boost/describe/enum.hpp>
#include <boost/describe/enum_to_string.hpp>
#include <cstdint>
#include <optional>
#include <string>

namespace vramwalk {

// The order of the enumerators means nothing, so asking which is greater does not compile.
// NOLINTBEGIN(bugprone-macro-parentheses): it expands to declarations
#define VRAMWALK_ENUM(Type, ...)                                 \
  BOOST_DEFINE_FIXED_ENUM_CLASS(Type, std::uint8_t, __VA_ARGS__) \
  bool operator<(Type, Type) = delete;                           \
  bool operator>(Type, Type) = delete;                           \
  bool operator<=(Type, Type) = delete;                          \
  bool operator>=(Type, Type) = delete;
// NOLINTEND(bugprone-macro-parentheses)

template <class Enum>
concept NamedEnum = boost::describe::has_describe_enumerators<Enum>::value;

// "not-run" for not_run. An enumerator ends in an underscore where its name is a keyword.
template <NamedEnum Enum>
std::string name_of(Enum value) {
  std::string name = boost::describe::enum_to_string(value, "");
  if (name.ends_with('_')) name.pop_back();
  std::ranges::replace(name, '_', '-');
  return name;
}

template <NamedEnum Enum>
std::optional<Enum> enum_named(std::string_view name) {
  std::optional<Enum> found;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>([&](auto enumerator) {
    if (name_of(enumerator.value) == name) found = enumerator.value;
  });
  return found;
}

}  // namespace vramwalk
