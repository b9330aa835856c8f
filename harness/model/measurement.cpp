#include "model/measurement.h"

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"

namespace vramwalk {

std::string Measurement::title() const {
  std::vector<std::string> parts;
  for (const auto& [key, label] : labels) parts.push_back(fmt::format("{} {}", key, label));
  return parts.empty() ? name : fmt::format("{} ({})", name, joined(parts));
}

std::string Measurement::formatted_value() const {
  if (unit == kGbps) return format_gbps(value);
  const std::string number = value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
  return number + " " + unit;
}

Measurement median_of(const std::string& name, const std::vector<double>& samples) {
  const double middle = median(samples);
  return {name, middle,
          samples.size() >= 3 && middle > 0 ? std::optional(error_of_median(samples) / middle) : std::nullopt};
}

}  // namespace vramwalk
