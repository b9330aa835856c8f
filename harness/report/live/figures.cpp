#include "report/live/figures.h"

#include "base/text.h"
#include "base/units.h"
#include "judge/clock_setting.h"
#include "report/health_text.h"

namespace vramwalk {

std::string format_offset(const Sensors& read) {
  const auto mhz = offset_mhz_of({}, read.memory_offset);
  return mhz ? fmt::format("{:+.0f}", *mhz) : "";
}

std::string format_elapsed(double seconds) {
  const auto whole = static_cast<u64>(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string format_reading(std::optional<double> reading) { return reading ? fmt::format("{:.0f}", *reading) : "?"; }

std::string describe_figures(const Row& row, bool is_short) {
  const Sensors& read = row.sensors;
  std::string text = fmt::format("{} ({} new)", counted(row.errors, "error"), row.new_errors);
  if (!read.celsius() && !read.watts && !read.core_mhz && !read.memory_mhz) return text;
  return fmt::format("{}  {} {} MHz{} {}°C  core {} MHz {}°C  {} W", text, is_short ? "mem" : "memory",
                     format_reading(read.memory_mhz),
                     is_short || read.memory_offset.value_or(0) == 0 ? "" : " (" + format_offset(read) + ")",
                     format_reading(read.memory_celsius), format_reading(read.core_mhz), format_reading(read.celsius()),
                     format_reading(read.watts));
}

std::string describe_hindrances(const Row& row, size_t columns) {
  std::vector<std::string> all = unusual_reasons(row.sensors);
  // It comes with the graver reasons.
  std::ranges::stable_partition(all, [](const std::string& reason) { return reason != kHardwareSlowdown; });
  if (!row.trouble.empty()) all.insert(all.begin(), row.trouble);
  while (all.size() > 1 && joined(all).size() > columns) all.pop_back();
  return printable(joined(all));
}

std::string plain_row(const CardStatus& card, const Row& row) {
  std::string text = fmt::format("{}  {}  {}  {}", format_elapsed(row.seconds), card.id(),
                                 row.gbps ? format_gbps(*row.gbps) : "? GB/s", describe_figures(row));
  if (const auto reasons = unusual_reasons(row.sensors); !reasons.empty())
    text += "  held back by " + printable(joined(reasons));
  return row.trouble.empty() ? text : text + "  " + row.trouble;
}

}  // namespace vramwalk
