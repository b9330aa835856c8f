// Environment variables that a worker gets on top of those it inherits.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fields.h"

namespace vramwalk {

inline constexpr size_t kMaxEnvironments = 64;

// One environment variable, to be set or removed.
struct Variable {
  std::string name;
  std::optional<std::string> value;  // nothing for unset

  bool operator==(const Variable&) const = default;
};
VRAMWALK_FIELDS(Variable, name, value)

using Environment = std::vector<Variable>;

// Every combination of the values in texts of the form NAME=A,B; one empty environment for none. Throws InputError.
std::vector<Environment> parse_environments(const std::vector<std::string>& texts);

// `top` wins where both have a name.
Environment overlaid(Environment base, const Environment& top);

// "A=1 B=unset".
std::string describe_environment(const Environment& environment);

// As --env takes it.
std::string as_argument(const Variable& variable);

}  // namespace vramwalk
