#include <chrono>
#include <iomanip>
#include <sstream>

#include "base/text.h"

namespace vramwalk {

std::optional<i64> parse_time(const std::string& text) {
  namespace chrono = std::chrono;
  std::istringstream stream(text);
  std::tm time{};
  if (!(stream >> std::get_time(&time, "%Y-%m-%dT%H:%M:%S")) || time.tm_mday == 0) return std::nullopt;
  const chrono::sys_days day = chrono::year(1900 + time.tm_year) / (time.tm_mon + 1) / time.tm_mday;
  auto moment = day + chrono::hours(time.tm_hour) + chrono::minutes(time.tm_min) + chrono::seconds(time.tm_sec);
  char sign = 0;
  if (std::tm zone{}; stream >> sign >> std::get_time(&zone, "%H:%M"))
    moment += (sign == '-' ? 1 : -1) * (chrono::hours(zone.tm_hour) + chrono::minutes(zone.tm_min));
  const i64 seconds = moment.time_since_epoch().count();
  return seconds >= 0 && seconds <= kLatestTime ? std::optional(seconds) : std::nullopt;
}

}  // namespace vramwalk
