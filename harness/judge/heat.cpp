#include "judge/heat.h"

#include <cmath>
#include <limits>
#include <ranges>
#include <set>
#include <utility>

#include "judge/test_history.h"

namespace vramwalk {
namespace {

using Points = std::vector<TimePoint>;

// How much cooler the card must have been when it passed.
constexpr double kLeastRiseCelsius = 5;
// A test that runs for longer has gone over the memory many times by then.
constexpr double kAmpleCleanSeconds = 5;
// The most that the clean time may owe to luck.
constexpr double kMostChance = 0.01;
// Fewer points of the timeline may be one burst.
constexpr size_t kLeastFailingPoints = 3;

// The latest reading up to that time.
std::optional<double> celsius_at(const Points& points, double seconds) {
  std::optional<double> latest;
  for (const TimePoint& point : points) {
    if (point.seconds <= seconds && point.peak.celsius()) latest = point.peak.celsius();
  }
  return latest;
}

double seconds_in_all(const TestResult& test) { return test.totals.seconds; }

// A result has only each test's totals. So the first round is laid out in the suite's order, and the tests that repeat
// share the time after it.
class Schedule {
 public:
  using Test = std::vector<TestResult>::const_iterator;

  // What one test did before the first error.
  struct CleanTime {
    double share = 0;  // of all the test's time
    double first = 0;  // when it had first gone over the memory
    double last = 0;
  };

  explicit Schedule(const TrialResult& trial)
      : tests_(trial.tests),
        all_(sum_of(tests_, seconds_in_all)),
        first_round_(sum_of(tests_, seconds_per_run)),
        earliest_(trial.telemetry.timeline.front().seconds),
        latest_(trial.telemetry.timeline.back().seconds - all_) {}

  // Whether errors also came while this test cannot have been running.
  [[nodiscard]] bool is_not_alone(Test test, const Points& failing) const {
    const double before = seconds_before(test);
    const auto is_elsewhere = [&](const TimePoint& point) {
      const bool is_past_it = point.seconds > latest_ + before + seconds_per_run(*test);
      return point.seconds < earliest_ + before ||
             (is_past_it && (test->totals.runs == 1 || point.seconds < earliest_ + first_round_));
    };
    return std::cmp_greater_equal(std::ranges::count_if(failing, is_elsewhere), kLeastFailingPoints);
  }

  // The test is taken to have begun as late as it can have.
  [[nodiscard]] std::optional<CleanTime> clean_time_of(Test test, double onset) const {
    const double start = latest_ + seconds_before(test);
    const double one_run = seconds_per_run(*test);
    const double of_repeats = all_ > first_round_ ? (seconds_in_all(*test) - one_run) / (all_ - first_round_) : 0;
    const double repeated = of_repeats * std::max(0.0, onset - latest_ - first_round_);
    const double seconds = std::clamp(onset - start, 0.0, std::max(0.0, one_run)) + repeated;
    const double needed = std::min(one_run, kAmpleCleanSeconds);
    if (!(one_run > 0) || seconds < needed) return std::nullopt;
    return CleanTime{std::min(1.0, seconds / seconds_in_all(*test)), start + needed,
                     repeated > 0 ? onset : std::min(onset, start + one_run)};
  }

 private:
  [[nodiscard]] double seconds_before(Test test) const {
    return sum_of(std::ranges::subrange(tests_.begin(), test), seconds_per_run);
  }

  const std::vector<TestResult>& tests_;
  double all_;
  double first_round_;
  double earliest_;  // of the first test's start
  double latest_;
};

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

std::optional<Onset> heat_onset_of(const TrialResult& trial) {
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
  const Schedule schedule(trial);
  const auto name_of_test = [](const TestResult& each) { return each.totals.test; };
  const auto first =
      std::ranges::find_if(trial.tests, [](const auto& each) { return each.totals.test != kSelfCheckName; });
  for (const Finding& finding : failures) {
    auto test = std::ranges::find(trial.tests, finding.test, name_of_test);
    if (test == trial.tests.end()) continue;
    // The suite's first test would have met errors that several others meet, unless they need a wait.
    const bool is_general = finding.errors && finding.errors->signature != Signature::retention;
    if (is_general && first != trial.tests.end() && schedule.is_not_alone(test, failing)) test = first;
    const auto clean = schedule.clean_time_of(test, onset);
    if (clean && celsius_at(points, clean->first).value_or(celsius) <= celsius - kLeastRiseCelsius &&
        std::pow(1 - clean->share, independent_errors(finding, failing, has_kept_on)) < kMostChance)
      return Onset{std::min(celsius, celsius_at(points, clean->last).value_or(celsius)), celsius};
  }
  return std::nullopt;
}

std::optional<Onset> warming_between_clocks(const TrialResult& trial) {
  const auto clean_mhz = trial.telemetry.clocks.highest_clean_mhz;
  std::optional<double> clean;
  std::optional<double> failing;
  for (const TimePoint& point : trial.telemetry.timeline) {
    if (point.peak.memory_mhz && clean_mhz && is_same_clock(*point.peak.memory_mhz, *clean_mhz))
      clean = std::max(clean, point.peak.celsius());
    if (point.errors > 0 && !failing) failing = celsius_at(trial.telemetry.timeline, point.seconds);
  }
  if (!clean || !failing || *clean > *failing - kLeastRiseCelsius) return std::nullopt;
  return Onset{*clean, *failing};
}

}  // namespace vramwalk
