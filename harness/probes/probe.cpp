#include "probes/probe.h"

#include "base/text.h"
#include "base/units.h"

namespace vramwalk {

std::string Settings::choice(const std::string& key, const std::vector<std::string>& choices) const {
  std::string chosen = get(key, choices.front(), lower_case);
  require(includes(choices, chosen), key, fmt::format("'{}' is unknown; {}", chosen, suggestion(chosen, choices)));
  return chosen;
}

u64 Settings::number(const std::string& key, u64 fallback, u64 least, u64 most) const {
  const u64 value = get(key, std::to_string(fallback), parse_integer);
  require(least <= value && value <= most, key, fmt::format("{} is not from {} to {}", value, least, most));
  return value;
}

void Settings::require(bool condition, const std::string& key, std::string_view otherwise) const {
  if (!condition) refuse(key, otherwise);
}

void Settings::refuse(const std::string& key, std::string_view why) const {
  refuse_suite_line(origin_, has(key) ? spec_.settings.at(key).line : spec_.probe.line,
                    fmt::format("{}: {}", key, why));
}

}  // namespace vramwalk
