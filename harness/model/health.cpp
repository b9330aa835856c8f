#include "model/health.h"

#include "base/text.h"

namespace vramwalk {

std::string describe_link(const Health& health) {
  if (!health.link_width) return "";
  std::string text = fmt::format(
      "PCIe {}x{}", health.link_generation ? fmt::format("{} ", *health.link_generation) : "", *health.link_width);
  return health.full_link_width > health.link_width ? fmt::format("{} of {}", text, health.full_link_width.value_or(0))
                                                    : text;
}

void parse_link(std::string_view text, Health& health) {
  for (const std::string_view word : split(text, ' ')) {
    if (word.starts_with('x')) health.link_width = whole_number(word.substr(1));
    if (const auto number = whole_number(word))
      (health.link_width ? health.full_link_width : health.link_generation) = number;
  }
}

}  // namespace vramwalk
