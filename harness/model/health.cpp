#include "model/health.h"

#include "base/text.h"

namespace vramwalk {

void raise_to(Sensors& peak, const Sensors& other) {
  for (const auto& [name, reading] : kReadings) peak.*reading = std::max(peak.*reading, other.*reading);
  for (const auto count :
       {&Sensors::other_processes, &Sensors::link_generation, &Sensors::link_width, &Sensors::performance_state})
    peak.*count = std::max(peak.*count, other.*count);
  for (const auto offset : {&Sensors::core_offset, &Sensors::memory_offset})
    peak.*offset = std::max(peak.*offset, other.*offset);
  peak.sees_graphics = peak.sees_graphics || other.sees_graphics;
  for (const std::string& reason : other.throttle) add_once(peak.throttle, reason);
}

std::string describe_link(const Health& health) {
  if (health.has_c2c_link) return "C2C";
  if (!health.link_width) return "";
  std::string text = fmt::format(
      "PCIe {}x{}", health.link_generation ? fmt::format("{} ", *health.link_generation) : "", *health.link_width);
  return health.full_link_width > health.link_width ? fmt::format("{} of {}", text, health.full_link_width.value_or(0))
                                                    : text;
}

}  // namespace vramwalk
