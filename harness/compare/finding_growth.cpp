#include "compare/finding_growth.h"

#include "base/text.h"
#include "base/units.h"

namespace vramwalk {
namespace {

// One measure of how bad a finding is. A rise of up to `tolerance` is no news.
struct Severity {
  double value = 0;
  double tolerance = 0;
};
using Severities = std::map<std::string, Severity>;  // by what they count
constexpr const char* kErrorsSeverity = "errors";
constexpr const char* kBytesSeverity = "bytes";
constexpr const char* kSlowdownSeverity = "slowdown";

// The number of further errors that can be chance, and so do not make a finding worse.
constexpr double kFewErrors = 10;

std::optional<u64> errors_of(const Finding& finding, const TelemetryResult& telemetry) {
  if (finding.errors) return finding.errors->errors;
  if (const char* const counter = row_of(finding.kind).counter) {
    // Under MIG a card gives only the counts for its life.
    const std::string name = (telemetry.health.counters.contains(counter) ? "" : "lifetime_") + std::string(counter);
    return subtract_or_zero(count_in(telemetry.health.counters, name).value_or(0),
                            count_in(telemetry.counters_before, name).value_or(0));
  }
  return finding.count;
}

// A count of chance events may double. An extent may gain half, and the piece by which it was measured.
Severities severities_of(const Finding& finding, const TrialResult& trial) {
  Severities severities;
  if (const auto errors = errors_of(finding, trial.telemetry))
    severities[kErrorsSeverity] = {static_cast<double>(*errors), static_cast<double>(*errors) + kFewErrors};
  const auto add_extent = [&, bytes = static_cast<double>(finding.range.size())](u64 piece) {
    severities[kBytesSeverity] = {bytes, (bytes / 2) + static_cast<double>(piece)};
  };
  // The range of errors that come and go is only the hull of those that were met.
  if (finding.errors && is_lasting(finding)) add_extent(0);
  if (finding.kind == FindingKind::fault) add_extent(kNarrowBytes);
  if (finding.slowness && !trial.memory.speeds.empty()) {
    add_extent(trial.memory.speeds.front().range.size());
    const double slowdown = finding.slowness->typical_gbps / std::max(0.01, finding.slowness->gbps);
    severities[kSlowdownSeverity] = {slowdown, slowdown / 2};
  }
  return severities;
}

// For each identity, the first such finding, and the severities of all. Slowdowns do not add up, so the worst stands.
std::map<std::string, std::pair<const Finding*, Severities>> by_identity(const TrialResult& trial) {
  std::map<std::string, std::pair<const Finding*, Severities>> sums;
  for (const Finding& finding : trial.findings) {
    if (finding.verdict == Verdict::pass) continue;
    Severities& sum = sums.try_emplace(identity_of(finding), &finding, Severities()).first->second.second;
    for (const auto& [what, more] : severities_of(finding, trial)) {
      Severity& so_far = sum[what];
      if (what != kSlowdownSeverity) {
        so_far = {so_far.value + more.value, so_far.tolerance + more.tolerance};
      } else if (more.value > so_far.value) {
        so_far = more;
      }
    }
  }
  return sums;
}

std::string describe_growth(const std::string& what, double before, double after) {
  if (what == kBytesSeverity)
    return fmt::format("from {} to {}", format_bytes(static_cast<u64>(before)), format_bytes(static_cast<u64>(after)));
  if (what == kSlowdownSeverity) return fmt::format("from {:.1f} to {:.1f} times as slow", before, after);
  return fmt::format("from {:.0f} to {:.0f} errors for the same traffic", before, after);
}

// A defect of one place errs once a pass, and one that is everywhere errs by the byte. The greater ratio allows for
// both.
double traffic_ratio(const TrialResult& before, const TrialResult& after) {
  if (before.moved_bytes == 0 || after.moved_bytes == 0) return 1;
  return ratio(after.moved_bytes, before.moved_bytes) *
         std::max(1.0, ratio(before.memory.tested_bytes, after.memory.tested_bytes));
}

}  // namespace

std::string identity_of(const Finding& finding) {
  return fmt::format("{} {} {} {}", name_of(finding.kind), finding.errors ? finding.errors->bit_mask() : 0,
                     finding.subject.unit.value_or(0),
                     finding.subject.part + (finding.subject.peer == kHostPeer ? "" : finding.subject.peer));
}

std::string describe_finding(const Finding& finding) {
  return fmt::format("{}: {}", finding.heading(), finding.message);
}

std::vector<std::string> grown_findings(const TrialResult& before, const TrialResult& after) {
  const auto earlier = by_identity(before);
  std::vector<std::string> grown;
  for (const auto& [identity, later] : by_identity(after)) {
    if (!earlier.contains(identity)) continue;
    const auto& [finding, severities] = later;
    std::vector<std::string> growths;
    for (const auto& [what, was] : earlier.at(identity).second) {
      const auto now = severities.find(what);
      const double scale = what == kErrorsSeverity ? traffic_ratio(before, after) : 1;
      // The few errors that can be chance do not shrink with the traffic.
      const double bound = ((was.value + was.tolerance) * scale) + (kFewErrors * std::max(0.0, 1 - scale));
      if (now != severities.end() && now->second.value > bound)
        growths.push_back(describe_growth(what, was.value * scale, now->second.value));
    }
    if (!growths.empty())
      grown.push_back(fmt::format("{} (it grew {})", describe_finding(*finding), joined(growths, " and ")));
  }
  return grown;
}

}  // namespace vramwalk
