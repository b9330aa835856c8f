#include "history/figures.h"

#include <cmath>
#include <ranges>

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/measurements.h"
#include "history/trend.h"

namespace vramwalk {
namespace {

constexpr const char* kCelsius = "°C";

// A figure, and the record that each of its values came from.
struct Readings {
  Figure figure;
  std::vector<const CardRecord*> records{};

  [[nodiscard]] bool is_temperature() const { return figure.unit == kCelsius; }
  [[nodiscard]] bool is_rate() const { return figure.unit.ends_with("/s"); }
  // To the scale on which more is better, and back.
  [[nodiscard]] double scaled(double value) const {
    if (is_temperature()) return -value;
    return is_rate() ? std::log(value) : -std::log(value);
  }
  [[nodiscard]] double unscaled(double level) const {
    return is_temperature() ? -level : std::exp(is_rate() ? level : -level);
  }
};

// Records whose rates can be held against each other.
struct LikeRecords {
  const CardRecord* first = nullptr;
  std::map<std::pair<std::string_view, std::string_view>, Readings> rates{};  // by unit and name
  std::map<std::string_view, Readings> temperatures{};                        // by load
};

void add_readings(const CardRecord& record, LikeRecords& group) {
  const auto add = [&](Readings& readings, const std::string& name, const std::string& unit, double value) {
    if (readings.records.empty()) readings.figure = {name, unit, record.suite};
    readings.figure.values.push_back(value);
    readings.figure.times.push_back(record.time);
    readings.records.push_back(&record);
  };
  for (const auto& [unit, rates] : record.rates) {
    for (const auto& [name, value] : rates) {
      if (value > 0) add(group.rates[{unit, name}], name, unit, value);
    }
  }
  if (const auto celsius = record.celsius) add(group.temperatures[record.load], "temperature", kCelsius, *celsius);
}

std::vector<Readings> readings_of(const std::vector<CardRecord>& records) {
  std::vector<LikeRecords> groups;
  for (const CardRecord& record : records) {
    if (record.rates.empty() && !record.celsius) continue;
    const auto known = std::ranges::find_if(groups, [&](const LikeRecords& group) {
      return group.first->suite == record.suite && group.first->conditions == record.conditions &&
             !are_unlike_sizes(group.first->tested_bytes, record.tested_bytes);
    });
    add_readings(record, known == groups.end() ? groups.emplace_back(LikeRecords{&record}) : *known);
  }
  std::vector<Readings> all;
  for (LikeRecords& group : groups) {
    const size_t before = all.size();
    for (auto& [key, readings] : group.rates) all.push_back(std::move(readings));
    for (auto& [load, readings] : group.temperatures) all.push_back(std::move(readings));
    const CardRecord& first = *group.first;
    if (std::ranges::count(groups, first.suite, [](const LikeRecords& each) { return each.first->suite; }) == 1)
      continue;
    for (Readings& readings : all | std::views::drop(before))
      readings.figure.conditions =
          first.conditions + (first.tested_bytes > 0 ? ", " + format_bytes(first.tested_bytes) : "");
  }
  return all;
}

// What one record could not read has not changed.
std::vector<std::string> set_up_changes(const CardRecord& before, const CardRecord& after) {
  std::vector<std::string> changes;
  for (const auto& [what, value] : after.set_up) {
    const auto earlier = before.set_up.find(what);
    if (earlier == before.set_up.end() || earlier->second == value) continue;
    changes.insert(what == "driver" ? changes.begin() : changes.end(),
                   fmt::format("{}, from {} to {}", what, earlier->second, value));
  }
  return changes;
}

TrendRules rules_for(const Readings& readings, double threshold, size_t series) {
  // A check just after a job is hot for a reason of its own, so a temperature must stay up.
  TrendRules rules{.least_change = 10, .least_noise = 0.5, .least_readings = 3, .series = series};
  if (!readings.is_temperature()) {
    // Arithmetic follows the core's clock, which a sound card moves with heat and power.
    const bool is_arithmetic = readings.is_rate() && readings.figure.unit != kGbps;
    const std::string_view name = split(readings.figure.name, ' ').front();
    const double share = std::max(is_arithmetic ? 2 * threshold : threshold, drift_between_runs(name));
    // Runs cannot agree better than the readings within each do, other than by luck.
    const double squares = sum_of(readings.records, [&](const CardRecord* record) {
      const auto noise = record->noise.find(readings.figure.name);
      return noise == record->noise.end() ? 0 : std::pow(std::min(noise->second, 1.0), 2);
    });
    rules = {.least_change = -std::log1p(-std::clamp(share, 0.001, 0.99)),
             .least_noise = std::max(0.002, std::sqrt(squares / static_cast<double>(readings.records.size()))),
             .series = series};
  }
  for (size_t at = 1; at < readings.records.size(); ++at) {
    const CardRecord& before = *readings.records[at - 1];
    const CardRecord& after = *readings.records[at];
    if (before.set_up != after.set_up && !set_up_changes(before, after).empty()) rules.likely_steps.push_back(at);
  }
  return rules;
}

std::string subject_of(const Readings& readings) {
  const Figure& figure = readings.figure;
  if (readings.is_temperature()) return fmt::format("its temperature in {}", figure.suite);
  if (figure.name == kMemoryRate) return "its memory rate";
  if (figure.name.starts_with("latency") || figure.name.starts_with("bandwidth")) return "its " + figure.name;
  return fmt::format("its {} for {}", readings.is_rate() ? "rate" : "time", figure.name);
}

// "by 10%", and ", from 200 GB/s to 180 GB/s".
std::pair<std::string, std::string> describe_amount(const Readings& readings, const LevelChange& change) {
  const double before = readings.unscaled(change.before);
  const double after = readings.unscaled(change.after);
  return {readings.is_temperature() ? fmt::format("{:.0f} °C", std::abs(after - before))
                                    : fmt::format("{:.0f}%", 100 * std::abs((after / before) - 1)),
          fmt::format("from {} to {}", readings.figure.formatted(before), readings.figure.formatted(after))};
}

const char* verb_of(const Readings& readings, const LevelChange& change) {
  return readings.unscaled(change.after) < readings.unscaled(change.before) ? "fell" : "rose";
}

std::string describe_step(const Readings& readings, const LevelChange& step) {
  const auto [amount, levels] = describe_amount(readings, step);
  const CardRecord& record = *readings.records[step.at];
  const std::vector<std::string> changes = set_up_changes(*readings.records[step.at - 1], record);
  return fmt::format("{} {} by {} on {}, {}{}", subject_of(readings), verb_of(readings, step), amount,
                     format_minute(record.time), levels,
                     changes.empty() ? "" : ". That came with a change of " + joined(changes, ", and of "));
}

std::string describe_drift(const Readings& readings, const LevelChange& drift) {
  const auto [amount, levels] = describe_amount(readings, drift);
  return fmt::format("{} has drifted {} by {} over {}, {}", subject_of(readings),
                     std::string_view(verb_of(readings, drift)) == "fell" ? "down" : "up", amount,
                     counted(readings.records.size(), "run"), levels);
}

std::string describe_dips(const Readings& readings, const Trend& trend) {
  const Figure& figure = readings.figure;
  return fmt::format("{} was far worse in {} of {} runs, at about {}; the first was on {}", subject_of(readings),
                     trend.dips.size(), figure.values.size(),
                     figure.formatted(median(transformed(trend.dips, [&](size_t at) { return figure.values[at]; }))),
                     format_minute(figure.times[trend.dips.front()]));
}

// The step that a reader should hear of: for a figure that is worse, the largest fall since its best level.
const LevelChange& main_step_of(const Trend& trend) {
  if (!trend.is_worse) return trend.steps.back();
  const auto since_best = std::ranges::find(trend.steps, trend.best, &LevelChange::before);
  return *std::ranges::min_element(since_best, trend.steps.end(), {},
                                   [](const LevelChange& step) { return step.after - step.before; });
}

}  // namespace

void judge_figures(const std::vector<CardRecord>& records, double threshold, CardHistory& card) {
  std::vector<Readings> all = readings_of(records);
  // A passive check has the temperature of whatever job is running.
  const auto is_judged = [](const Readings& each) {
    return each.records.size() > 1 && each.figure.suite != kPassiveSuite;
  };
  // Noise alone hardly moves a temperature far enough to raise a false alarm.
  const auto is_judged_rate = [&](const Readings& each) { return is_judged(each) && !each.is_temperature(); };
  const auto series = std::max<size_t>(1, static_cast<size_t>(std::ranges::count_if(all, is_judged_rate)));
  std::vector<std::pair<double, CardChange>> changes;  // each with how grave it is
  for (Readings& readings : all) {
    Figure& figure = readings.figure;
    figure.best = figure.now = figure.values.back();
    if (is_judged(readings)) {
      const TrendRules rules = rules_for(readings, threshold, series);
      const Trend trend =
          find_trend(transformed(figure.values, [&](double value) { return readings.scaled(value); }), rules);
      figure.best = readings.unscaled(trend.best);
      figure.now = readings.unscaled(trend.now);
      figure.steps = transformed(trend.steps, &LevelChange::at);
      figure.has_changed = trend.drift || !trend.steps.empty();
      figure.is_worse = trend.is_worse;
      const double gravity = (trend.best - trend.now) / (readings.is_temperature() ? 200 : 1);
      if (trend.drift) {
        changes.emplace_back(gravity, CardChange{ChangeKind::drift, true, describe_drift(readings, *trend.drift)});
      } else if (!trend.steps.empty()) {
        changes.emplace_back(
            gravity, CardChange{ChangeKind::step, trend.is_worse, describe_step(readings, main_step_of(trend))});
      }
      if (!trend.dips.empty()) {
        figure.has_changed = true;
        figure.is_worse = trend.is_worse || trend.are_dips_new;
        changes.emplace_back(0, CardChange{ChangeKind::dips, trend.are_dips_new, describe_dips(readings, trend)});
      }
    }
    card.figures.push_back(std::move(figure));
  }
  std::ranges::stable_sort(changes, std::greater(), [](const auto& change) { return change.first; });
  for (auto& [gravity, change] : changes) card.changes.push_back(std::move(change));
}

}  // namespace vramwalk
