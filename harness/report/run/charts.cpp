#include "report/run/charts.h"

#include "base/units.h"
#include "judge/clock_setting.h"
#include "judge/heat.h"
#include "report/run/maps.h"

namespace vramwalk {
namespace {

Chart rate_by_offset(const TrialResult& trial) {
  const bool in_gibibytes = trial.info.memory_bytes >= 2 * kGiB;
  const auto along = [&](u64 offset) { return ratio(offset, in_gibibytes ? kGiB : kMiB); };
  Chart chart{"Read rate across the memory", in_gibibytes ? "Offset (GiB)" : "Offset (MiB)", "GB/s", {Series{}}};
  chart.x_end = along(trial.info.memory_bytes);
  u64 reached = 0;
  for (const SpeedBin& bin : trial.memory.speeds) {
    chart.series[0].points.push_back({along(std::max(reached, bin.range.begin)), bin.gbps, bin.range.begin > reached});
    chart.series[0].points.push_back({along(reached = bin.range.end), bin.gbps});
  }
  for (const Finding& finding : trial.findings) {
    if (finding.slowness)
      chart.bands.push_back(
          {along(finding.range.begin), along(finding.range.end), mark_of(finding).meaning, finding.is_by_design()});
  }
  return chart;
}

Chart rate_by_clock(const TrialResult& trial) {
  const ClockTable& clocks = trial.telemetry.clocks;
  const bool by_offset =
      std::ranges::all_of(clocks.steps, [](const auto& step) { return step.memory_offset.has_value(); });
  Chart chart{.title = "Rate and errors against the memory clock",
              .x_label = by_offset ? "Memory offset (MHz)" : "Memory clock (MHz)",
              .y_label = "GB/s",
              .series = {Series{}},
              .y_from_zero = false,
              .has_dots = true};
  std::vector<Point>& points = chart.series[0].points;
  for (const ClockStep& step : clocks.steps) {
    const auto x = by_offset ? offset_mhz_of(clocks, step.memory_offset) : step.memory_mhz;
    if (!x) continue;
    if (step.gbps) points.push_back({*x, *step.gbps, false, !step.is_clean()});
    if (step.memory_mhz == clocks.best_mhz() && !points.empty())
      chart.bands.push_back({points.front().x, *x, "stay here", true});
  }
  if (points.size() < 2) points.clear();
  return chart;
}

// The readings of one trial over time.
class TimeCharts {
 public:
  explicit TimeCharts(const std::vector<TimePoint>& timeline)
      : timeline_(timeline), in_minutes_(!timeline.empty() && timeline.back().seconds >= 300) {}

  [[nodiscard]] Chart rate() const {
    return chart("Rate", "GB/s", {series("", [](const TimePoint& at) { return at.gbps; })});
  }

  [[nodiscard]] Chart power() const { return chart("Power", "W", {reading("", &Sensors::watts)}); }

  [[nodiscard]] Chart clocks() const {
    return with_errors(
        chart("Clocks", "MHz", {reading("memory", &Sensors::memory_mhz), reading("core", &Sensors::core_mhz)}));
  }

  [[nodiscard]] Chart temperature() const {
    Chart drawn = chart("Temperature", "°C",
                        {reading("core", &Sensors::core_celsius), reading("junction", &Sensors::hotspot_celsius),
                         reading("memory", &Sensors::memory_celsius)});
    drawn.y_from_zero = false;
    return with_errors(std::move(drawn));
  }

  [[nodiscard]] Chart errors() const {
    const auto count_at = [](const TimePoint& at) {
      return at.errors > 0 ? std::optional(static_cast<double>(at.errors)) : std::nullopt;
    };
    Chart drawn = chart("Errors", "Wrong reads", {series("", count_at)});
    drawn.bar_width = drawn.x_end.value_or(0) / 128;
    return drawn;
  }

 private:
  [[nodiscard]] double along(const TimePoint& point) const { return point.seconds / (in_minutes_ ? 60 : 1); }

  template <class ValueOf>
  [[nodiscard]] Series series(const char* name, ValueOf value_of) const {
    Series line{name};
    for (const TimePoint& point : timeline_) {
      if (const std::optional<double> value = value_of(point)) line.points.push_back({along(point), *value});
    }
    return line;
  }

  [[nodiscard]] Series reading(const char* name, std::optional<double> Sensors::* sensor) const {
    return series(name, [&](const TimePoint& at) { return at.peak.*sensor; });
  }

  [[nodiscard]] Chart chart(const std::string& what, const char* unit, std::vector<Series> lines) const {
    // The seconds of a quick run tell nothing.
    constexpr size_t kLeastPoints = 8;
    if (timeline_.size() < kLeastPoints) return {};
    std::erase_if(lines, [](const Series& line) { return line.points.empty(); });
    return {.title = what + " over time",
            .x_label = in_minutes_ ? "Time (minutes)" : "Time (seconds)",
            .y_label = unit,
            .series = std::move(lines),
            .x_end = along(timeline_.back())};
  }

  // Each error marks the latest reading of the first line.
  [[nodiscard]] Chart with_errors(Chart drawn) const {
    if (drawn.series.empty()) return drawn;
    std::vector<Point>& points = drawn.series.front().points;
    for (const TimePoint& at : timeline_) {
      const auto later = std::ranges::upper_bound(points, along(at), {}, &Point::x);
      if (at.errors > 0) (later == points.begin() ? later : later - 1)->has_errors = true;
    }
    return drawn;
  }

  const std::vector<TimePoint>& timeline_;
  bool in_minutes_;
};

bool has_points(const Chart& chart) {
  return std::ranges::any_of(chart.series, [](const Series& series) { return !series.points.empty(); });
}

// Flat lines say no more than the figures beside them.
bool is_flat(const Chart& chart) {
  return chart.bar_width == 0 && chart.bands.empty() && std::ranges::all_of(chart.series, [](const Series& series) {
           const auto is_level = [&](const Point& point) {
             return point.y == series.points.front().y && !point.has_errors;
           };
           return std::ranges::all_of(series.points, is_level);
         });
}

}  // namespace

TrialCharts charts_of(const TrialResult& trial, Defect defect) {
  const TimeCharts over_time(trial.telemetry.timeline);
  Chart temperature = over_time.temperature();
  if (const auto onset = defect == Defect::heat ? heat_onset_of(trial) : std::nullopt)
    temperature.level = {onset->failing_celsius, "errors from " + format_celsius(onset->failing_celsius)};
  const bool has_lost_rate = trial.has(FindingKind::rate_drop) || trial.has(FindingKind::throttling);
  const bool is_hot = trial.has(FindingKind::overheating) || defect == Defect::heat;
  const bool has_failed = trial.verdict == Verdict::fail;

  TrialCharts charts;
  // Each with whether it would prove the case. The first such chart does.
  for (auto& [chart, proves] : std::to_array<std::pair<Chart, bool>>(
           {{rate_by_clock(trial), defect == Defect::overclock},
            {std::move(temperature), is_hot},
            {over_time.clocks(), defect == Defect::overclock || (!has_failed && trial.has(FindingKind::slowdown))},
            {rate_by_offset(trial), !has_failed && trial.has(FindingKind::slow)},
            {over_time.rate(), !has_failed && has_lost_rate},
            {over_time.errors(), false},
            {over_time.power(), false}})) {
    if (!has_points(chart)) continue;
    if (proves && !charts.proof) {
      charts.proof = std::move(chart);
    } else if (!is_flat(chart)) {
      charts.others.push_back(std::move(chart));
    }
  }
  return charts;
}

}  // namespace vramwalk
