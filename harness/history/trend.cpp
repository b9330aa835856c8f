#include "history/trend.h"

#include <boost/math/distributions/students_t.hpp>
#include <numbers>
#include <numeric>
#include <span>

#include "base/lists.h"
#include "base/statistics.h"

namespace vramwalk {
namespace {

// The chances that a steady card is taken to have fallen by a step, and by a drift.
constexpr double kFalseStep = 0.002;
constexpr double kFalseDrift = 0.003;

// In variances: by how much a step at a change of set-up may fit worse, and still be the likelier story.
constexpr double kLeeway = 6;

// So many tell little of their own noise.
constexpr size_t kFewReadings = 6;

using Values = std::span<const double>;

double mean_of(Values readings) {
  return std::reduce(readings.begin(), readings.end()) / static_cast<double>(readings.size());
}

double squares_about_mean(Values readings) {
  const double mean = mean_of(readings);
  return sum_of(readings, [&](double reading) { return (reading - mean) * (reading - mean); });
}

// The standard deviation of one reading. Differences of neighbours are used, since a drift hardly widens those, and the
// largest fifth of them is left out, since steps and spikes are among it.
double scatter_of(const std::vector<double>& readings) {
  // The mean of the smaller four fifths of a normal variable's magnitudes, in its standard deviations.
  constexpr double kTrimmedMean = 0.5586;
  std::vector<double> gaps;
  for (size_t at = 1; at < readings.size(); ++at) gaps.push_back(std::abs(readings[at] - readings[at - 1]));
  std::ranges::sort(gaps);
  gaps.resize(4 * gaps.size() / 5);
  return gaps.empty() ? 0 : mean_of(gaps) / kTrimmedMean / std::numbers::sqrt2;
}

// From one reading to the next, that noise does not explain.
double least_jump(double scatter, const TrendRules& rules) {
  constexpr double kScatters = 7;
  return std::max(rules.least_change, kScatters * scatter);
}

// Whether a fit that explains so many squares, and leaves so many, is likely enough to be no accident.
bool is_significant(double explained, double left, size_t readings, double chance, const TrendRules& rules) {
  if (readings < 3) return false;
  const auto freedom = static_cast<double>(readings - 2);
  const double variance = std::max(left / freedom, rules.least_noise * rules.least_noise);
  const double t = std::sqrt(std::max(0.0, explained) / variance);
  return std::isfinite(t) &&
         cdf(complement(boost::math::students_t(freedom), t)) * static_cast<double>(rules.series) < chance;
}

// One or two odd readings, after which the series came back, are no change of level. Returns the worst of those.
std::optional<double> remove_spikes(std::vector<double>& readings, double least_height) {
  const std::vector<double> raw = readings;
  std::optional<double> worst;
  for (size_t at = 1; at + 1 < raw.size(); ++at) {
    const auto reach = std::min<size_t>({2, at, raw.size() - 1 - at});
    const Values around = Values(raw).subspan(at - reach, (2 * reach) + 1);
    const double usual = median({around.begin(), around.end()});
    if (std::abs(raw[at] - usual) < least_height) continue;
    readings[at] = usual;
    worst = std::min(raw[at], worst.value_or(raw[at]));
  }
  return worst;
}

// Where the readings from `begin` to `end` step from one level to another, if they do.
std::optional<size_t> find_step(Values all, size_t begin, size_t end, double scatter, const TrendRules& rules) {
  const Values readings = all.subspan(begin, end - begin);
  const size_t count = readings.size();
  const double mean = mean_of(readings);
  // For each place, the squares that a step there explains, and its height.
  std::vector<std::pair<double, double>> fits(count);
  double sum = 0;
  for (size_t at = 1; at < count; ++at) {
    sum += readings[at - 1] - mean;
    const double height = std::abs(sum) * static_cast<double>(count) / static_cast<double>(at * (count - at));
    if (std::min(at, count - at) >= rules.least_readings && height >= rules.least_change)
      fits[at] = {std::abs(sum) * height, height};
  }
  auto best = std::ranges::max_element(fits);
  const auto [explained, height] = *best;
  if (explained == 0) return std::nullopt;

  // Neighbouring places give nearly the same test, so they count as fewer tries than there are.
  const double tries = std::min(static_cast<double>(count - 1), std::max(1.0, std::pow(std::log(count), 2)));
  const double left = squares_about_mean(readings) - explained;
  // However little is known of the noise, no sound card's is near this.
  const double gross =
      std::max((count == 2 ? 5 : 3.5) * rules.least_change,
               5 * std::max(rules.least_noise, std::sqrt(std::max(0.0, left) / static_cast<double>(count - 1))));
  const bool is_gross = all.size() <= kFewReadings && height >= gross;
  if (!is_gross && !is_significant(explained, left, count, kFalseStep / tries, rules)) return std::nullopt;

  double least_fit = std::max(explained / 2, explained - (kLeeway * scatter * scatter));
  for (const size_t likely : rules.likely_steps) {
    if (likely <= begin || likely >= end || fits[likely - begin].first < least_fit) continue;
    best = fits.begin() + static_cast<std::ptrdiff_t>(likely - begin);
    least_fit = best->first;
  }
  return begin + static_cast<size_t>(best - fits.begin());
}

// The first reading of each level, and then the end.
std::vector<size_t> find_level_edges(Values readings, double scatter, const TrendRules& rules) {
  std::vector<size_t> edges{0, readings.size()};
  // A drift widens the noise within every level, and would hide the jump with which it has ended.
  for (size_t at = readings.size() - 1; at > kFewReadings && edges.size() == 2; --at) {
    if (readings[at] - readings[at - 1] >= least_jump(scatter, rules)) edges.insert(edges.begin() + 1, at);
  }
  for (size_t level = 0; level + 1 < edges.size();) {
    if (const auto step = find_step(readings, edges[level], edges[level + 1], scatter, rules)) {
      edges.insert(edges.begin() + static_cast<std::ptrdiff_t>(level) + 1, *step);
    } else {
      ++level;
    }
  }
  return edges;
}

// The straight line that fits best, and the squares that it leaves.
std::pair<LevelChange, double> fit_line(Values readings) {
  const double middle = static_cast<double>(readings.size() - 1) / 2;
  const double mean = mean_of(readings);
  double products = 0;
  double squares = 0;
  for (size_t at = 0; at < readings.size(); ++at) {
    const double offset = static_cast<double>(at) - middle;
    products += offset * (readings[at] - mean);
    squares += offset * offset;
  }
  const double slope = squares > 0 ? products / squares : 0;
  return {{0, mean - (slope * middle), mean + (slope * middle)}, squares_about_mean(readings) - (slope * products)};
}

void add_dips(const std::vector<double>& readings, const TrendRules& rules, Trend& trend) {
  constexpr size_t kLeastDips = 3;
  constexpr double kDeviations = 6;
  const double depth =
      std::max(3 * rules.least_change, kDeviations * std::max(robust_deviation(readings), rules.least_noise));
  const double usual = median(readings);
  std::vector<size_t> dips;
  size_t in_a_row = 0;
  for (size_t at = 0; at < readings.size(); ++at) {
    in_a_row = readings[at] < usual - depth ? in_a_row + 1 : 0;
    // That is a level of its own.
    if (in_a_row > 2) return;
    if (in_a_row > 0) dips.push_back(at);
  }
  if (dips.size() < kLeastDips) return;
  const size_t span = dips.back() - dips.front();
  const size_t usual_pause = span / (dips.size() - 1);
  trend.are_dips_new = dips.front() >= 4 * usual_pause && readings.size() - dips.back() <= 2 * usual_pause;
  trend.dips = dips;
}

}  // namespace

Trend find_trend(const std::vector<double>& all, const TrendRules& rules) {
  std::vector<double> readings = all;
  const size_t count = readings.size();
  const double scatter = std::max(scatter_of(readings), rules.least_noise);
  const auto worst_spike = remove_spikes(readings, least_jump(scatter, rules));
  std::vector<size_t> edges = find_level_edges(readings, scatter, rules);
  // The latest readings may be such a spike too, unless they are clearly worse than any before.
  if (const size_t last = edges[edges.size() - 2]; last > 0 && count - last <= 2 && worst_spike) {
    const double level = mean_of(Values(readings).subspan(last));
    if (level < readings[last - 1] && level > *worst_spike - rules.least_change) {
      readings.resize(last);
      edges.pop_back();
    }
  }

  Trend trend;
  const double last_mean = mean_of(Values(readings).subspan(edges[edges.size() - 2]));
  double left_by_steps = 0;
  for (size_t level = 0; level + 1 < edges.size(); ++level) {
    const Values part = Values(readings).subspan(edges[level], edges[level + 1] - edges[level]);
    const double mean = mean_of(part);
    if (level > 0) trend.steps.push_back({edges[level], trend.now, mean});
    // A gain that was brief and has only been undone, such as a trial overclock, is not what the card must keep up.
    const bool was_brief_gain = level > 0 && part.size() < edges[level] && last_mean > trend.best - rules.least_change;
    if (level == 0 || (mean > trend.best && (!was_brief_gain || level + 2 == edges.size()))) trend.best = mean;
    trend.now = mean;
    left_by_steps += squares_about_mean(part);
    if (includes(rules.likely_steps, edges[level])) left_by_steps -= kLeeway * scatter * scatter;
  }
  trend.is_worse = trend.best - trend.now >= rules.least_change;

  const auto [line, left_by_line] = fit_line(readings);
  const bool has_recovered = !trend.steps.empty() && trend.steps.back().after > trend.steps.back().before;
  const auto size = static_cast<double>(readings.size());
  // Each step after the first must pay for itself, or a staircase would always fit better than a line.
  const bool fits_better =
      trend.steps.empty() ||
      left_by_line < left_by_steps * std::pow(size, 2 * static_cast<double>(trend.steps.size() - 1) / size);
  if (fits_better && !has_recovered && line.before - line.after >= rules.least_change &&
      readings.size() >= 2 * rules.least_readings &&
      is_significant(squares_about_mean(readings) - left_by_line, left_by_line, readings.size(), kFalseDrift, rules))
    return {.drift = line, .best = line.before, .now = line.after, .is_worse = true};
  if (!trend.is_worse && rules.least_readings == 1) add_dips(all, rules, trend);
  return trend;
}

}  // namespace vramwalk
