#include "report/heat_map.h"

#include <fmt/core.h>

namespace vramwalk {

std::string HeatCell::text() const {
  if (mark == kStopped) return "FAULT";
  if (mark == kWrong) return "WRONG";
  if (mark == kRightData && !(value > 0)) return "ok";
  if (mark == kUntested || !(value > 0)) return {mark.symbol};
  const std::string figure = fmt::format("{:.{}f}", value, value < 9.95 ? 1 : 0);
  return mark == kRightData ? figure : figure + mark.symbol;
}

}  // namespace vramwalk
