// The charts of one trial: its rates, its errors and its sensors.
#include <cmath>

#include "report/html/chart.h"
#include "report/memory_picture.h"

namespace vramwalk::html {
namespace {

Chart rate_by_offset(const TrialResult& device) {
  const bool in_gibibytes = device.info.memory_bytes >= 2 * kGiB;
  const auto along = [&](u64 offset) { return ratio(offset, in_gibibytes ? kGiB : kMiB); };
  Chart chart{"Read bandwidth against offset", in_gibibytes ? "Offset (GiB)" : "Offset (MiB)", "GB/s", {Series{}}};
  chart.x_end = along(device.info.memory_bytes);
  u64 reached = 0;
  for (const SpeedBin& bin : device.memory.speeds) {
    chart.series[0].points.push_back({along(std::max(reached, bin.range.begin)), bin.gbps, bin.range.begin > reached});
    chart.series[0].points.push_back({along(reached = bin.range.end), bin.gbps});
  }
  for (const Finding& finding : device.findings) {
    if (finding.slowness)
      chart.bands.push_back({along(finding.range.begin), along(finding.range.end), mark_of(finding).meaning});
  }
  return chart;
}

Chart rate_by_size(const TrialResult& device) {
  Chart chart{"Read bandwidth against buffer size", "Size (MiB)", "GB/s", {Series{}}};
  chart.doubles_x = true;
  for (const SizeStep& step : device.memory.sizes) {
    const double x = std::max(0.0, std::log2(ratio(step.bytes, kMiB)));
    if (step.gbps > 0) chart.series[0].points.push_back({x, step.gbps});
    if (step.outcome != SizeOutcome::right) chart.bands.push_back({x - 0.05, x, name_of(step.outcome)});
    chart.x_end = x;
  }
  return chart;
}

Chart errors_by_bit(const TrialResult& device) {
  Chart chart{"Wrong reads by bit", "Bit of the 32-bit word", "Wrong reads", {Series{}}};
  chart.bar_width = 1;
  chart.x_end = 31.5;
  for (size_t bit = 0; bit < 32; ++bit) {
    u64 count = 0;
    for (const Finding& finding : device.findings) count += finding.errors ? finding.errors->bit_errors[bit] : 0;
    if (count > 0) chart.series[0].points.push_back({static_cast<double>(bit), static_cast<double>(count)});
  }
  return chart;
}

std::vector<Chart> over_time(const std::vector<TimePoint>& timeline) {
  // The seconds of a quick run tell nothing.
  constexpr size_t kLeastPoints = 8;
  if (timeline.size() < kLeastPoints) return {};
  const bool in_minutes = timeline.back().seconds >= 300;
  const auto along = [&](const TimePoint& point) { return point.seconds / (in_minutes ? 60 : 1); };
  const auto series = [&](const char* name, auto value_of) {
    Series line{name};
    for (const TimePoint& point : timeline) {
      if (const std::optional<double> value = value_of(point)) line.points.push_back({along(point), *value});
    }
    return line;
  };
  const auto chart = [&](const char* title, const char* unit, std::vector<Series> lines) {
    std::erase_if(lines, [](const Series& line) { return line.points.empty(); });
    return Chart{title, in_minutes ? "Time (minutes)" : "Time (seconds)", unit, lines, {}, along(timeline.back())};
  };
  std::vector<Chart> charts{
      chart("Rate over time", "GB/s", {series("", [](const TimePoint& at) { return at.gbps; })}),
      chart("Clocks over time", "MHz",
            {series("memory", [](const TimePoint& at) { return at.peak.memory_mhz; }),
             series("core", [](const TimePoint& at) { return at.peak.core_mhz; })}),
      chart("Temperature over time", "°C",
            {series("core", [](const TimePoint& at) { return at.peak.core_celsius; }),
             series("memory", [](const TimePoint& at) { return at.peak.memory_celsius; }),
             series("junction", [](const TimePoint& at) { return at.peak.hotspot_celsius; })}),
      chart("Power over time", "W", {series("", [](const TimePoint& at) { return at.peak.watts; })}),
      chart("Errors over time", "Wrong reads", {series("", [](const TimePoint& at) {
              return at.errors > 0 ? std::optional(static_cast<double>(at.errors)) : std::nullopt;
            })})};
  charts.back().bar_width = along(timeline.back()) / 128;
  return charts;
}

}  // namespace

std::string trial_charts(const TrialResult& device) {
  std::string figures = draw(rate_by_offset(device)) + draw(errors_by_bit(device)) + draw(rate_by_size(device));
  for (const Chart& chart : over_time(device.telemetry.timeline)) figures += draw(chart);
  return figures.empty() ? "" : "<div class=\"charts\">\n" + figures + "</div>\n";
}

}  // namespace vramwalk::html
