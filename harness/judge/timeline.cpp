#include "judge/timeline.h"

#include <cmath>
#include <utility>

#include "base/statistics.h"
#include "base/text.h"
#include "model/link.h"

namespace vramwalk {
namespace {

// A reading of the clock may be this old when a rate is measured.
constexpr double kReadingLagSeconds = 1.5;

// The first point from which the rate is down to the end. The margin lets a loss of just 10% through the noise.
std::optional<size_t> start_of_drop(const std::vector<double>& rates) {
  constexpr size_t kLeastBefore = 3;
  constexpr double kDownShare = 0.92;
  const size_t least_after = std::max<size_t>(5, rates.size() / 20);
  for (size_t start = kLeastBefore; start + least_after <= rates.size(); ++start) {
    const double before = median({rates.begin(), rates.begin() + static_cast<std::ptrdiff_t>(start)});
    const auto is_down = [&](double rate) { return rate <= kDownShare * before; };
    const auto after = std::span(rates).subspan(start);
    const auto down = static_cast<size_t>(std::ranges::count_if(after, is_down));
    if (is_down(after.front()) && is_down(after.back()) && 10 * down >= 9 * after.size()) return start;
  }
  return std::nullopt;
}

}  // namespace

void Timeline::Mean::add(std::optional<double> value, double weight) {
  sum += value.value_or(0) * weight;
  count += value ? weight : 0;
}

void Timeline::Interval::absorb(const Interval& other) {
  point.errors += other.point.errors;
  raise_to(point.peak, other.point.peak);
  raise_to(under_traffic, other.under_traffic);
  for (const auto mean : {&Interval::gbps, &Interval::core_mhz, &Interval::memory_mhz})
    (this->*mean).add((other.*mean).value(), (other.*mean).count);
}

Timeline::Interval& Timeline::interval_at(double now) {
  const auto start_of = [&](double seconds) { return std::floor(seconds / width_) * width_; };
  while (intervals_.size() >= kMostPoints) {
    width_ *= 2;
    for (Interval& interval : std::exchange(intervals_, {})) {
      interval.point.seconds = start_of(interval.point.seconds);
      if (intervals_.empty() || intervals_.back().point.seconds < interval.point.seconds) {
        intervals_.push_back(interval);
      } else {
        intervals_.back().absorb(interval);
      }
    }
  }
  // Errors come late, with the time at which they were seen.
  const auto found =
      std::ranges::lower_bound(intervals_, start_of(now), {}, [](const Interval& each) { return each.point.seconds; });
  return found != intervals_.end() && found->point.seconds <= now
             ? *found
             : *intervals_.insert(found, Interval{TimePoint{start_of(now)}});
}

void Timeline::add_sensors(double now, const Sensors& sensors) {
  latest_ = sensors;
  raise_to(interval_at(now).point.peak, sensors);
  ++samples_;
  for (const std::string& reason : sensors.throttle)
    throttle_counts_.try_emplace(reason, ThrottleCount{{now, sensors.celsius()}});
  for (auto& [reason, count] : throttle_counts_) {
    const bool holds = includes(sensors.throttle, reason);
    count.samples += holds ? 1 : 0;
    count.in_a_row = holds ? count.in_a_row + 1 : 0;
    count.most_in_a_row = std::max(count.most_in_a_row, count.in_a_row);
  }
}

void Timeline::add_rate(double now, double gbps) {
  Interval& interval = interval_at(now);
  interval.gbps.add(gbps);
  interval.core_mhz.add(latest_.core_mhz);
  interval.memory_mhz.add(latest_.memory_mhz);
  raise_to(interval.under_traffic, latest_);
}

void Timeline::add_errors(double now, u64 errors) { interval_at(now).point.errors += errors; }

std::vector<TimePoint> Timeline::points() const {
  std::vector<TimePoint> points;
  for (const Interval& interval : intervals_) points.emplace_back(interval.point).gbps = interval.gbps.value();
  return points;
}

Sensors Timeline::peak() const {
  Sensors peak;
  for (const Interval& interval : intervals_) raise_to(peak, interval.point.peak);
  return peak;
}

std::vector<double> Timeline::values(std::span<const Interval> part, Mean Interval::* mean) {
  std::vector<double> known;
  for (const Interval& interval : part) {
    if (const auto value = (interval.*mean).value()) known.push_back(*value);
  }
  return known;
}

// The readings lag, so the change may seem to come a little after the interval at `index`.
std::optional<std::string> Timeline::change_of_memory_clock(std::span<const Interval> loaded, size_t index) {
  const double seconds = loaded[index].point.seconds;
  size_t first = index - 1;
  size_t last = index + 1;
  while (first > 0 && loaded[first].point.seconds > seconds - kReadingLagSeconds) --first;
  while (last + 1 < loaded.size() && loaded[last].point.seconds < seconds + kReadingLagSeconds) ++last;
  const auto earlier = loaded[first].memory_mhz.value();
  const auto later = loaded[last].memory_mhz.value();
  if (!earlier || !later || is_same_clock(*earlier, *later)) return std::nullopt;
  return fmt::format("from {} to {}", format_mhz(*earlier), format_mhz(*later));
}

// Without the last moments at each clock, whose rates may be those of the next.
std::map<double, std::vector<Timeline::Interval>> Timeline::by_memory_clock(const std::vector<Interval>& loaded) {
  std::map<double, std::vector<Interval>> groups;
  std::vector<Interval>* latest = nullptr;
  for (const Interval& interval : loaded) {
    const double mhz = interval.memory_mhz.value().value_or(0);
    const auto known = std::ranges::find_if(groups, [&](const auto& each) { return is_same_clock(each.first, mhz); });
    std::vector<Interval>& group = known == groups.end() ? groups[mhz] : known->second;
    const double doubtful = interval.point.seconds - kReadingLagSeconds;
    if (latest != nullptr && latest != &group)
      std::erase_if(*latest, [&](const Interval& each) { return each.point.seconds > doubtful; });
    group.push_back(interval);
    latest = &group;
  }
  return groups;
}

void Timeline::judge_rate(TrialResult& result) const {
  if (result.info.kind != MemoryKind::discrete) return;
  const auto loaded = filtered(intervals_, [](const Interval& interval) { return interval.gbps.count > 0; });
  // In `watch` the user moves the clock, so only rates at one clock can be compared.
  const auto groups = result.plan.job.options.until_stopped ? by_memory_clock(loaded)
                                                            : std::map<double, std::vector<Interval>>{{0, loaded}};
  for (const auto& [mhz, group] : groups) {
    if (const auto start = start_of_drop(values(group, &Interval::gbps))) {
      explain_drop(group, *start, result);
      return;
    }
  }
}

void Timeline::explain_drop(std::span<const Interval> loaded, size_t start, TrialResult& result) const {
  const auto before = loaded.first(start);
  const auto after = loaded.subspan(start);
  const auto mostly = [](std::span<const Interval> part, auto holds) {
    return 2 * static_cast<size_t>(std::ranges::count_if(part, holds, &Interval::under_traffic)) > part.size();
  };

  std::vector<std::string> reasons;
  for (const std::string& reason : peak().throttle) {
    const auto applies = [&](const Sensors& sensors) { return includes(sensors.throttle, reason); };
    if (mostly(after, applies) && !(reason == kPowerCap && mostly(before, applies))) reasons.push_back(reason);
  }
  bool clocks_known = false;
  for (const auto& [clock, name] :
       {std::pair{&Interval::core_mhz, "a lower core clock"}, {&Interval::memory_mhz, "a lower memory clock"}}) {
    if (values(before, clock).empty() || values(after, clock).empty()) continue;
    clocks_known = true;
    if (median(values(after, clock)) < 0.95 * median(values(before, clock))) reasons.emplace_back(name);
  }

  const std::string fall =
      fmt::format("fell from {} to {} and stayed there", format_gbps(median(values(before, &Interval::gbps))),
                  format_gbps(median(values(after, &Interval::gbps))));
  const auto change = change_of_memory_clock(loaded, start);
  if (mostly(after, [](const Sensors& sensors) { return sensors.other_processes > 0U; })) {
    result.notes.push_back("The rate " + fall + ", while another process used the card");
  } else if (reasons.empty() && change) {
    result.notes.push_back("The rate " + fall + ", after the memory clock changed " + *change);
  } else if (reasons.empty() && result.info.display.value_or(false) &&
             !mostly(after, std::mem_fn(&Sensors::sees_graphics))) {
    result.notes.push_back(
        "The rate " + fall +
        ". The card drives a display, so the cause may be desktop programs or retries on the memory bus");
  } else if (reasons.empty() && !clocks_known) {
    result.notes.push_back("The rate " + fall +
                           ". The clocks cannot be read, so the cause may be throttling or retries on the memory bus");
  } else if (reasons.empty() && !mostly(after, [](const Sensors& sensors) { return sensors.other_processes == 0U; })) {
    result.notes.push_back(
        "The rate " + fall +
        ". Other processes cannot be seen from here, so the cause may be one of them or retries on the memory bus");
  } else {
    Finding& finding =
        result.findings.emplace_back(Finding{reasons.empty() ? FindingKind::rate_drop : FindingKind::throttling});
    finding.message = "the rate " + fall +
                      (reasons.empty() ? ", while the clocks held: the memory's link is probably retrying"
                                       : ", with " + joined(reasons, " and "));
    finding.first_seen = {after.front().point.seconds, after.front().under_traffic.celsius()};
  }
}

void Timeline::judge_sensors(TrialResult& result) const {
  constexpr u64 kLongInARow = 20;
  // The plain slowdown comes with either of the others, and for a moment with any change of clock.
  for (const auto& [reason, least_samples, action] :
       {std::tuple{kPowerBrake, 2U, "Check the power supply and its cables: it is the supply that gives this signal."},
        {kThermalSlowdown, 2U, "Check the card's cooling."},
        {kHardwareSlowdown, 4U, "Check the card's cooling and its power supply."}}) {
    const auto found = throttle_counts_.find(reason);
    if (found == throttle_counts_.end()) continue;
    const ThrottleCount& count = found->second;
    if (count.most_in_a_row < kLongInARow && (count.samples < least_samples || 2 * count.samples < samples_)) continue;
    result.findings.push_back(
        {.kind = FindingKind::slowdown,
         .message = fmt::format("a {} held the core at half its clock or less, in {} of {} readings", reason,
                                count.samples, samples_),
         .first_seen = count.first_seen,
         .action = action});
    break;
  }
  // The link slows down at idle, so a reading or two may not have met the load.
  constexpr u64 kSamplesUnderLoad = 4;
  const auto generation = peak().link_generation;
  // A test of the link judges that itself.
  if (samples_ >= kSamplesUnderLoad && !result.passive && !upload_gbps_in(result.measurements) && generation &&
      generation < result.telemetry.health.link_generation) {
    result.notes.push_back(fmt::format("The link stayed at PCIe {} under load, though card and slot can do PCIe {}",
                                       *generation, result.telemetry.health.link_generation.value_or(0)));
  }
}

}  // namespace vramwalk
