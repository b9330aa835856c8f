#include "judge/fault_history.h"

namespace vramwalk {
namespace {

// Faults that narrowing cannot reproduce, or that move, are not chased for ever.
constexpr size_t kMaxFirstFaults = 4;

}  // namespace

void FaultHistory::add_fault(const Finding& fault) {
  clean_.remove(fault.range);
  const bool seen_before =
      std::ranges::any_of(first_faults_, [&](const Finding& seen) { return seen.range.overlaps(fault.range); });
  const bool narrowing = fault.test == kNarrowingName && !first_faults_.empty();
  if (!fault.range.empty() && fault.range.size() <= kNarrowBytes && (narrowing || seen_before)) {
    located_.insert(std::ranges::upper_bound(located_, fault.range.begin, {}, &Range::begin), fault.range);
  } else {
    first_faults_.push_back(fault);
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

bool FaultHistory::is_worth_a_search(u64 restarts) const {
  return restarts < kMaxRestarts && first_faults_.size() < kMaxFirstFaults;
}

Finding FaultHistory::finding_for(const Zone& zone, bool is_alone) const {
  const auto first =
      std::ranges::find_if(first_faults_, [&](const Finding& seen) { return seen.range.overlaps(zone.range); });
  Finding finding{.kind = FindingKind::fault,
                  .range = zone.range,
                  .test = kNarrowingName,
                  .message = "this range faulted during the search for another fault",
                  .intermittent = false};
  if (first != first_faults_.end()) {
    finding.test = first->test;
    finding.round = first->round;
    finding.first_seen = first->first_seen;
    finding.message = first->message + "; a new worker faulted here again";
  }
  if (zone.faulting_bytes < zone.range.size()) {
    finding.message += fmt::format(
        "; each of the {} places tried in this range faulted, so the rest of it was not tested", zone.pieces);
  }
  // A piece that has faulted is never tried again, so one fault that moves looks just like several that stay.
  if (!is_alone && zone.pieces == 1)
    finding.message += "; it may be another of these faults that moved, as each process can be given other memory";
  return finding;
}

std::vector<Finding> FaultHistory::findings(bool recovered) const {
  const std::vector<Zone> all = zones();
  std::vector<Finding> findings =
      transformed(all, [&](const Zone& zone) { return finding_for(zone, all.size() == 1); });
  for (Finding first : first_faults_) {
    if (any_overlaps(located_, first.range)) continue;
    const bool passed_since = !first.range.empty() && without({first.range}, clean_.ranges()).empty();
    first.intermittent = passed_since || recovered;
    if (passed_since || recovered) {
      const bool alone = first_faults_.size() == 1 && located_.empty();
      first.message += alone ? "; intermittent: it did not come back in a new worker"
                             : "; the fault moved: in a new process this range passed and another faulted";
    }
    findings.push_back(first);
  }
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) { return finding.range.begin; });
  return findings;
}

}  // namespace vramwalk
