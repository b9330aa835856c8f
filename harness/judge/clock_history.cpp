#include "judge/clock_history.h"

#include <utility>

#include "judge/clocks.h"

namespace vramwalk {
namespace {

constexpr size_t kMostLevels = 256;
constexpr size_t kMostRows = 256;
constexpr size_t kMostWaiting = 1024;
// How many rates are kept for a clock. They are the latest, which are those of the warm card.
constexpr size_t kMostRates = 512;

// How long a reading of the clock holds for the events that follow it.
constexpr double kStaleSeconds = 10;
// The time between two readings of a card's error counters, within which a counted error may have come.
constexpr double kCounterSeconds = 6;

}  // namespace

void ClockHistory::add(const Sensors& sensors, double now) {
  if (!sensors.memory_mhz) return;
  if (levels_.empty() || !is_same_clock(levels_.back().mhz, *sensors.memory_mhz)) {
    if (!levels_.empty()) levels_.back().until = now;
    if (levels_.size() == kMostLevels) levels_.pop_front();
    levels_.push_back({*sensors.memory_mhz, sensors.memory_offset, last_reading_});
  }
  last_reading_ = now;
  for (const Interval& interval : std::exchange(waiting_, {})) settle(interval);
}

void ClockHistory::add(const Progress& progress, double now) {
  const ClockStep before = counted_;
  counted_.seconds = std::max(before.seconds, progress.seconds);
  counted_.checked_bytes = progress.checked_bytes;
  counted_.errors = progress.errors;
  hold({std::exchange(last_progress_, now),
        now,
        {.memory_mhz = {},
         .seconds = counted_.seconds - before.seconds,
         .checked_bytes = subtract_or_zero(counted_.checked_bytes, before.checked_bytes)}});
  if (counted_.errors > before.errors)
    hold({older_mark_.seconds, now, {.memory_mhz = {}, .errors = counted_.errors - before.errors}});
  if (progress.checked_bytes - newer_mark_.checked_bytes >= 2 * total_bytes(progress.tested))
    older_mark_ = std::exchange(newer_mark_, {now, progress.checked_bytes});
}

void ClockHistory::add(const LoadMeasured& load, double now) {
  hold({now - load.seconds, now, {.memory_mhz = {}, .gbps = load.gbps}});
}

void ClockHistory::count_trouble(u64 ecc_errors, u64 faults, double now) {
  const ClockStep more{.memory_mhz = {},
                       .errors = subtract_or_zero(ecc_errors, std::exchange(ecc_errors_, ecc_errors)),
                       .faults = subtract_or_zero(faults, std::exchange(faults_, faults))};
  if (more.is_clean()) return;
  hold({std::min(older_mark_.seconds, more.errors > 0 ? now - kCounterSeconds : now), now, more});
}

void ClockHistory::hold(const Interval& interval) {
  waiting_.push_back(interval);
  while (waiting_.size() > kMostWaiting || waiting_.front().end < interval.end - kStaleSeconds) {
    settle(waiting_.front());
    waiting_.pop_front();
  }
}

std::vector<ClockHistory::Level> ClockHistory::levels_during(const Interval& interval) const {
  std::vector<Level> levels;
  if (interval.end > last_reading_ + kStaleSeconds) return levels;
  std::ranges::copy_if(levels_, std::back_inserter(levels),
                       [&](const Level& level) { return level.until > interval.begin && level.from <= interval.end; });
  std::ranges::sort(levels, {}, &Level::mhz);
  return levels;
}

void ClockHistory::settle(const Interval& interval) {
  const std::vector<Level> levels = levels_during(interval);
  const ClockStep& counts = interval.counts;
  if (counts.gbps && levels.size() > 1) return;
  const size_t chosen = counts.is_clean() ? 0 : levels.size() - 1;
  Row& row = row_for(levels.empty() ? nullptr : &levels[chosen]);
  if (!counts.is_clean() && ++row.troubled_intervals == 1) row.other_suspects = transformed(levels, &Level::mhz);
  row.step.seconds += counts.seconds;
  row.step.checked_bytes += counts.checked_bytes;
  row.step.errors += counts.errors;
  row.step.faults += counts.faults;
  if (counts.gbps) row.rates.push_back(*counts.gbps);
  if (row.rates.size() > kMostRates) row.rates.pop_front();
}

ClockHistory::Row& ClockHistory::row_for(const Level* level) {
  const auto mhz = level == nullptr ? std::nullopt : std::optional(level->mhz);
  const auto distance_of = [&](const Row& row) {
    if (mhz && row.step.memory_mhz) return std::abs(*mhz - *row.step.memory_mhz);
    return mhz == row.step.memory_mhz ? 0 : std::numeric_limits<double>::infinity();
  };
  const auto nearest = std::ranges::min_element(rows_, {}, distance_of);
  if (nearest != rows_.end() && std::isfinite(distance_of(*nearest)) &&
      (rows_.size() >= kMostRows || is_same_clock(mhz.value_or(0), nearest->step.memory_mhz.value_or(0))))
    return *nearest;
  return rows_.emplace_back(Row{{mhz, level == nullptr ? std::nullopt : level->offset}});
}

ClockTable ClockHistory::table(bool was_cut_short) const {
  ClockHistory ended = *this;
  for (const Interval& interval : waiting_) ended.settle(interval);
  // Errors that went on at the higher clock are its own. A single burst at the change may be the lower one's.
  std::vector<double> suspects;
  for (const Row& row : ended.rows_) {
    if (row.troubled_intervals == 1) extend(suspects, row.other_suspects);
  }
  std::vector<ClockStep> steps;
  for (const Row& row : ended.rows_) {
    // The card only idled at such a clock, or passed through it.
    if (row.rates.empty() && row.step.is_clean()) continue;
    ClockStep& step = steps.emplace_back(row.step);
    const auto is_its_clock = [&](double mhz) { return is_same_clock(mhz, step.memory_mhz.value_or(0)); };
    step.in_doubt = step.is_clean() && std::ranges::any_of(suspects, is_its_clock);
    if (row.rates.empty()) continue;
    const Measurement rate = median_of("", {row.rates.begin(), row.rates.end()});
    step.gbps = rate.value;
    step.noise = rate.noise;
  }
  const std::vector<Level> last = levels_during({older_mark_.seconds, last_progress_, {}});
  return judge_clocks(std::move(steps), was_cut_short && !last.empty() ? std::optional(last.back().mhz) : std::nullopt);
}

}  // namespace vramwalk
