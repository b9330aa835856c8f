#include "analysis/fault_history.h"

#include <fmt/core.h>

namespace vramwalk {
namespace {

// Faults that narrowing cannot reproduce, or that move, are not chased for ever.
constexpr size_t kMaxSightings = 4;

// Once both ends of a zone and every eighth of the way between have faulted, the rest is left alone.
constexpr u64 kPiecesToCondemn = 9;

}  // namespace

void FaultHistory::add_fault(const Finding& fault) {
  clean_.remove(fault.range);
  const bool seen_before =
      std::ranges::any_of(sightings_, [&](const Finding& seen) { return seen.range.overlaps(fault.range); });
  const bool narrowing = fault.test == kNarrowingName && !sightings_.empty();
  if (!fault.range.empty() && fault.range.size() <= kNarrowBytes && (narrowing || seen_before)) {
    located_.insert(std::ranges::upper_bound(located_, fault.range.begin, {}, &Range::begin), fault.range);
  } else {
    sightings_.push_back(fault);
  }
}

void FaultHistory::add_clean(const std::vector<Range>& ranges) {
  for (const Range& range : ranges) clean_.add(range);
}

std::vector<FaultHistory::Zone> FaultHistory::zones() const {
  std::vector<Zone> zones;
  for (const Range& piece : located_) {
    if (zones.empty() || clean_.overlaps({zones.back().range.end, std::max(zones.back().range.end, piece.begin)}))
      zones.push_back({piece});
    Zone& zone = zones.back();
    zone = {zone.range.joined_with(piece), zone.pieces + 1, zone.faulting_bytes + piece.size()};
  }
  return zones;
}

// Clean memory is free to touch and each fault costs a worker, so a gap is walked towards its faults.
std::vector<Leg> FaultHistory::legs_through(Range gap) const {
  const bool fault_below = std::ranges::find(located_, gap.begin, &Range::end) != located_.end();
  const bool fault_above = std::ranges::find(located_, gap.end, &Range::begin) != located_.end();
  if (!fault_below || !fault_above) return {{gap, fault_below}};
  const u64 middle = std::max(gap.begin, round_down(gap.begin + (gap.size() / 2), 2 * kMiB));
  return {{{middle, gap.end}, false}, {{gap.begin, middle}, true}};
}

std::optional<Recovery> FaultHistory::plan(Range tested, u64 restarts) const {
  if (restarts >= kMaxRestarts || sightings_.size() >= kMaxSightings) return std::nullopt;
  const bool last_chance = restarts + 1 == kMaxRestarts;
  Recovery recovery;
  RangeSet doubtful;
  doubtful.add(tested);
  for (const Finding& sighting : sightings_) {
    doubtful.add(sighting.range);  // emptying the cache reaches outside the tested range
    recovery.suspect.push_back(sighting.range);
  }
  recovery.avoid = located_;
  for (const Zone& zone : zones()) {
    if (zone.pieces >= kPiecesToCondemn || last_chance) recovery.avoid.push_back(zone.range);
  }
  if (last_chance) return recovery;

  // The latest fault's own range comes first, to see whether it is still there. Then the largest gaps.
  std::vector<Range> gaps = without(without(doubtful.ranges(), clean_.ranges()), recovery.avoid);
  const Range latest = sightings_.back().range;
  if (!latest.empty() && !any_overlaps(located_, latest) && !clean_.overlaps(latest)) {
    recovery.scout.push_back({latest});
    gaps = without(gaps, latest);
  }
  std::ranges::stable_sort(gaps, std::greater{}, &Range::size);
  for (const Range& gap : gaps) std::ranges::copy(legs_through(gap), std::back_inserter(recovery.scout));
  return recovery;
}

Finding FaultHistory::describe(const Zone& zone) const {
  const auto sighting =
      std::ranges::find_if(sightings_, [&](const Finding& seen) { return seen.range.overlaps(zone.range); });
  Finding finding{FindingKind::fault, zone.range, kNarrowingName,
                  "a new worker faulted here while it narrowed another fault"};
  if (sighting != sightings_.end()) {
    finding.test = sighting->test;
    finding.round = sighting->round;
    finding.first_seen = sighting->first_seen;
    finding.message = sighting->message + "; a new worker faulted here again";
  }
  if (zone.faulting_bytes < zone.range.size()) {
    finding.message +=
        fmt::format("; each of the {} places tried in it faulted, and the rest was left alone", zone.pieces);
  }
  return finding;
}

std::vector<Finding> FaultHistory::findings(bool recovered) const {
  std::vector<Finding> findings;
  for (const Zone& zone : zones()) findings.push_back(describe(zone));
  for (Finding sighting : sightings_) {
    if (any_overlaps(located_, sighting.range)) continue;
    const bool passed_since = !sighting.range.empty() && without({sighting.range}, clean_.ranges()).empty();
    sighting.intermittent = passed_since || recovered;
    if (sighting.intermittent) {
      const bool alone = sightings_.size() == 1 && located_.empty();
      sighting.message += alone ? "; intermittent: it did not come back in a new worker"
                                : "; it did not stay put: a new worker passed here and faulted elsewhere";
    }
    findings.push_back(sighting);
  }
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) { return finding.range.begin; });
  return findings;
}

}  // namespace vramwalk
