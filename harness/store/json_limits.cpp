#include "store/json_limits.h"

#include <fmt/core.h>

namespace vramwalk {

std::optional<std::string> broken_json_limit(std::string_view text) {
  u64 depth = 0;
  u64 values = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') in_string = !in_string;
    if (in_string) {
      if (letter == '\\') ++at;
    } else if (letter == ']' || letter == '}') {
      depth = subtract_or_zero(depth, 1);
    } else if (letter == '[' || letter == '{' || letter == ',') {
      if (letter != ',' && ++depth > kMaxJsonDepth)
        return fmt::format("it is nested deeper than the limit of {}", kMaxJsonDepth);
      if (++values > kMaxJsonValues) return fmt::format("it has more values than the limit of {}", kMaxJsonValues);
    }
  }
  return std::nullopt;
}

}  // namespace vramwalk
