#include "analysis/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "analysis/statistics.h"
#include "core/text.h"

namespace vramwalk {
namespace {

void raise_to(Sensors& peak, const Sensors& other) {
  for (const auto reading : {&Sensors::core_celsius, &Sensors::hotspot_celsius, &Sensors::memory_celsius,
                             &Sensors::watts, &Sensors::core_mhz, &Sensors::memory_mhz}) {
    peak.*reading = std::max(peak.*reading, other.*reading);
  }
  peak.other_processes = std::max(peak.other_processes, other.other_processes);
  peak.link_generation = std::max(peak.link_generation, other.link_generation);
  for (const std::string& reason : other.throttle) {
    if (std::ranges::count(peak.throttle, reason) == 0) peak.throttle.push_back(reason);
  }
}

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

void Timeline::Stretch::absorb(const Stretch& other) {
  point.errors += other.point.errors;
  raise_to(point.peak, other.point.peak);
  raise_to(under_traffic, other.under_traffic);
  for (const auto mean : {&Stretch::gbps, &Stretch::core_mhz, &Stretch::memory_mhz})
    (this->*mean).add((other.*mean).value(), (other.*mean).count);
}

Timeline::Stretch& Timeline::stretch_at(double now) {
  const auto start_of = [&](double seconds) { return std::floor(seconds / width_) * width_; };
  while (stretches_.size() >= kMostPoints) {
    width_ *= 2;
    for (Stretch& stretch : std::exchange(stretches_, {})) {
      stretch.point.seconds = start_of(stretch.point.seconds);
      if (stretches_.empty() || stretches_.back().point.seconds < stretch.point.seconds) {
        stretches_.push_back(stretch);
      } else {
        stretches_.back().absorb(stretch);
      }
    }
  }
  // Errors come late, with the time at which they were seen.
  const auto found =
      std::ranges::lower_bound(stretches_, start_of(now), {}, [](const Stretch& each) { return each.point.seconds; });
  return found != stretches_.end() && found->point.seconds <= now
             ? *found
             : *stretches_.insert(found, Stretch{TimePoint{start_of(now)}});
}

void Timeline::add_sensors(double now, const Sensors& sensors) {
  latest_ = sensors;
  raise_to(stretch_at(now).point.peak, sensors);
  ++samples_;
  for (const std::string& reason : sensors.throttle) spells_.try_emplace(reason, Spell{{now, sensors.celsius()}});
  for (auto& [reason, spell] : spells_) {
    const bool holds = std::ranges::count(sensors.throttle, reason) > 0;
    spell.samples += holds ? 1 : 0;
    spell.in_a_row = holds ? spell.in_a_row + 1 : 0;
    spell.most_in_a_row = std::max(spell.most_in_a_row, spell.in_a_row);
  }
}

void Timeline::add_rate(double now, double gbps) {
  Stretch& stretch = stretch_at(now);
  stretch.gbps.add(gbps);
  stretch.core_mhz.add(latest_.core_mhz);
  stretch.memory_mhz.add(latest_.memory_mhz);
  raise_to(stretch.under_traffic, latest_);
}

void Timeline::add_errors(double now, u64 errors) { stretch_at(now).point.errors += errors; }

std::vector<TimePoint> Timeline::points() const {
  std::vector<TimePoint> points;
  for (const Stretch& stretch : stretches_) points.emplace_back(stretch.point).gbps = stretch.gbps.value();
  return points;
}

Sensors Timeline::peak() const {
  Sensors peak;
  for (const Stretch& stretch : stretches_) raise_to(peak, stretch.point.peak);
  return peak;
}

std::vector<double> Timeline::values(std::span<const Stretch> part, Mean Stretch::* mean) {
  std::vector<double> known;
  for (const Stretch& stretch : part) {
    if (const auto value = (stretch.*mean).value()) known.push_back(*value);
  }
  return known;
}

void Timeline::judge_rate(DeviceResult& result) const {
  std::vector<Stretch> loaded = stretches_;
  std::erase_if(loaded, [](const Stretch& stretch) { return stretch.gbps.count == 0; });
  const auto start =
      result.info.kind == MemoryKind::discrete ? start_of_drop(values(loaded, &Stretch::gbps)) : std::nullopt;
  if (!start) return;
  const auto before = std::span(loaded).first(*start);
  const auto after = std::span(loaded).subspan(*start);
  const auto mostly = [](std::span<const Stretch> part, auto holds) {
    return 2 * static_cast<size_t>(std::ranges::count_if(part, holds, &Stretch::under_traffic)) > part.size();
  };

  std::vector<std::string> reasons;
  for (const std::string& reason : peak().throttle) {
    const auto applies = [&](const Sensors& sensors) { return std::ranges::count(sensors.throttle, reason) > 0; };
    if (mostly(after, applies) && !(reason == kPowerCap && mostly(before, applies))) reasons.push_back(reason);
  }
  bool clocks_known = false;
  for (const auto& [clock, name] :
       {std::pair{&Stretch::core_mhz, "a lower core clock"}, {&Stretch::memory_mhz, "a lower memory clock"}}) {
    if (values(before, clock).empty() || values(after, clock).empty()) continue;
    clocks_known = true;
    if (median(values(after, clock)) < 0.95 * median(values(before, clock))) reasons.emplace_back(name);
  }

  const std::string fall =
      fmt::format("fell from {} to {} and stayed there", format_gbps(median(values(before, &Stretch::gbps))),
                  format_gbps(median(values(after, &Stretch::gbps))));
  if (mostly(after, [](const Sensors& sensors) { return sensors.other_processes > 0U; })) {
    result.notes.push_back("The rate " + fall + ", while another process used the card");
  } else if (reasons.empty() && result.info.display.value_or(false)) {
    result.notes.push_back("The rate " + fall +
                           ". The card drives a display, whose programs cannot be told from a marginal link");
  } else if (reasons.empty() && !clocks_known) {
    result.notes.push_back("The rate " + fall +
                           ". The clocks cannot be read, so throttling cannot be told from a marginal link");
  } else if (reasons.empty() && result.plan.rules_revision >= 2 &&
             !mostly(after, [](const Sensors& sensors) { return sensors.other_processes == 0U; })) {
    result.notes.push_back("The rate " + fall +
                           ". Other processes cannot be seen from here, so they cannot be told from a marginal link");
  } else {
    Finding& finding =
        result.findings.emplace_back(Finding{reasons.empty() ? FindingKind::rate_drop : FindingKind::throttling, {}});
    finding.message = "the rate " + fall +
                      (reasons.empty() ? ", while the clocks held: the memory's link is probably retrying"
                                       : ", with " + joined(reasons, " and "));
    finding.first_seen = {after.front().point.seconds, after.front().under_traffic.celsius()};
  }
}

void Timeline::judge_sensors(DeviceResult& result) const {
  constexpr u64 kLongSpell = 20;
  // The plain slowdown comes with either of the others, and for a moment with any change of clock.
  for (const auto& [reason, least_samples, action] :
       {std::tuple{kPowerBrake, 2U, "Check the power supply and its cables: it is the supply that gives this signal."},
        {kThermalSlowdown, 2U, "Check the card's cooling."},
        {kHardwareSlowdown, 4U, "Check the card's cooling and its power supply."}}) {
    const auto found = spells_.find(reason);
    if (found == spells_.end()) continue;
    const Spell& spell = found->second;
    if (spell.most_in_a_row < kLongSpell && (spell.samples < least_samples || 2 * spell.samples < samples_)) continue;
    result.findings.push_back(
        {.kind = FindingKind::slowdown,
         .range = {},
         .message = fmt::format("a {} held the core at half its clock or less, in {} of {} readings", reason,
                                spell.samples, samples_),
         .first_seen = spell.first_seen,
         .action = action});
    break;
  }
  // The link slows down at idle, so a reading or two may not have met the load.
  constexpr u64 kSamplesUnderLoad = 4;
  const auto generation = peak().link_generation;
  if (samples_ >= kSamplesUnderLoad && generation && generation < result.health.link_generation) {
    result.notes.push_back(fmt::format("The link stayed at PCIe {} under load, though card and slot can do PCIe {}",
                                       *generation, result.health.link_generation.value_or(0)));
  }
}

}  // namespace vramwalk
