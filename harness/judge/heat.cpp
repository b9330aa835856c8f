#include "judge/heat.h"

#include <cmath>
#include <limits>
#include <ranges>
#include <set>

namespace vramwalk {
namespace {

using Points = std::vector<TimePoint>;

// How much cooler the card must have been when it passed.
constexpr double kLeastRiseCelsius = 5;
// A test that runs for longer has gone over the memory many times by then.
constexpr double kAmpleCleanSeconds = 5;
// The most that the clean time may owe to luck.
constexpr double kMostChance = 0.01;

// The latest reading up to that time.
std::optional<double> celsius_at(const Points& points, double seconds) {
  std::optional<double> latest;
  for (const TimePoint& point : points) {
    if (point.seconds <= seconds && point.peak.celsius()) latest = point.peak.celsius();
  }
  return latest;
}

double seconds_per_run(const TestResult& test) {
  return test.totals.seconds / static_cast<double>(std::max<u64>(1, test.totals.runs));
}

// What one test did before the first error.
struct CleanTime {
  double share = 0;      // of all the test's time
  double proved_at = 0;  // when it had first gone over the memory
};

// A result has only each test's totals. So the first round is laid out in the suite's order, as late as it can have
// been, and the tests that repeat share the time after it.
std::optional<CleanTime> clean_time_of(const std::string& name, const TrialResult& trial, double onset) {
  const auto total_of = [](const TestResult& test) { return test.totals.seconds; };
  const auto test = std::ranges::find(trial.tests, name, [](const TestResult& each) { return each.totals.test; });
  if (test == trial.tests.end() || !(total_of(*test) > 0)) return std::nullopt;
  const double all = sum_of(trial.tests, total_of);
  const double first_round = sum_of(trial.tests, seconds_per_run);
  const double begin = trial.telemetry.timeline.back().seconds - all;
  const double start = begin + sum_of(std::ranges::subrange(trial.tests.begin(), test), seconds_per_run);
  const double one_run = seconds_per_run(*test);
  const double of_repeats = all > first_round ? (total_of(*test) - one_run) / (all - first_round) : 0;
  const double seconds =
      std::clamp(onset - start, 0.0, one_run) + (of_repeats * std::max(0.0, onset - begin - first_round));
  const double needed = std::min(one_run, kAmpleCleanSeconds);
  if (seconds < needed) return std::nullopt;
  return CleanTime{std::min(1.0, seconds / total_of(*test)), start + needed};
}

// Whether errors came in most parts of the time from the first one to the end.
bool has_kept_failing(const Points& failing, double onset, double end) {
  constexpr size_t kParts = 6;
  constexpr size_t kLeastParts = 4;
  std::set<double> parts;
  for (const TimePoint& point : failing)
    parts.insert(std::clamp(std::floor(kParts * (point.seconds - onset) / (end - onset)), 0.0, kParts - 1.0));
  return end > onset && parts.size() >= kLeastParts;
}

// The wrong reads of one cell, or of one burst, are not separate pieces of evidence.
double independent_errors(const Finding& finding, const Points& failing, bool has_kept_on) {
  const bool is_widespread = finding.errors && finding.errors->samples.size() >= kMaxRangeSamples;
  return static_cast<double>(is_widespread && has_kept_on ? finding.errors->errors : failing.size());
}

// Errors that begin long after the temperature has settled may owe nothing to it.
bool was_long_right_when_as_hot(const Points& points, double onset, double celsius) {
  double seconds = 0;
  std::optional<double> latest;
  for (size_t index = 0; index + 1 < points.size() && points[index + 1].seconds <= onset; ++index) {
    if (points[index].peak.celsius()) latest = points[index].peak.celsius();
    if (latest >= celsius - 1) seconds += points[index + 1].seconds - points[index].seconds;
  }
  return 2 * seconds > onset - points.front().seconds;
}

}  // namespace

std::optional<double> celsius_of_onset(const TrialResult& trial) {
  constexpr size_t kLeastFailingPoints = 3;
  const Points& points = trial.telemetry.timeline;
  const Points failing = filtered(points, [](const TimePoint& point) { return point.errors > 0; });
  const auto failures = filtered(trial.findings, [](const Finding& each) { return each.verdict == Verdict::fail; });
  if (failing.size() < kLeastFailingPoints || failures.empty()) return std::nullopt;

  double onset = points.back().seconds;
  double celsius = std::numeric_limits<double>::infinity();
  for (const Finding& finding : failures) {
    if (finding.subject.component == Component::link || !finding.first_seen || !finding.first_seen->celsius)
      return std::nullopt;
    onset = std::min(onset, finding.first_seen->seconds);
    celsius = std::min(celsius, *finding.first_seen->celsius);
  }
  for (const TimePoint& point : failing) celsius = std::min(celsius, celsius_at(points, point.seconds).value_or(0));
  if (was_long_right_when_as_hot(points, onset, celsius)) return std::nullopt;

  const bool has_kept_on = has_kept_failing(failing, onset, points.back().seconds);
  const bool is_shown = std::ranges::any_of(failures, [&](const Finding& finding) {
    const auto clean = clean_time_of(finding.test, trial, onset);
    return clean && celsius_at(points, clean->proved_at).value_or(celsius) <= celsius - kLeastRiseCelsius &&
           std::pow(1 - clean->share, independent_errors(finding, failing, has_kept_on)) < kMostChance;
  });
  return is_shown ? std::optional(celsius) : std::nullopt;
}

}  // namespace vramwalk
