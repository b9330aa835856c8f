#include "compare/repair.h"

#include "base/units.h"
#include "judge/heat.h"

namespace vramwalk {
namespace {

bool is_another_card(const DeviceInfo& one, const DeviceInfo& other) {
  if (one.backend == other.backend && !one.uuid.empty() && !other.uuid.empty()) return one.uuid != other.uuid;
  return one.pci != other.pci;
}

// A test that the first run lacks is a step of the run itself, such as the search for a fault.
bool ran_again(const Finding& finding, const TrialResult& before, const TrialResult& after) {
  const auto is_its_test = [&](const TestResult& test) { return test.totals.test == finding.test; };
  const auto test = std::ranges::find_if(after.tests, is_its_test);
  return std::ranges::none_of(before.tests, is_its_test) ||
         (test != after.tests.end() && test->status == TestStatus::finished);
}

// The free memory differs a little from run to run, so the very end of a wide range may be missing.
bool was_covered(const Finding& finding, const TrialResult& after) {
  return total_bytes(without({finding.range}, after.memory.tested)) <= finding.range.size() / 10;
}

// A single round takes as long as it takes, and errors slow it down.
bool had_time(const Finding& finding, const TrialResult& before, double seconds_before, double seconds_after) {
  constexpr double kNearlyAsLong = 0.9;
  const bool was_timed = before.asked.seconds || before.rounds > 1;
  const double needed = 2 * finding.first_seen.value_or(Moment{}).seconds;
  return !was_timed || seconds_after >= std::min(kNearlyAsLong * seconds_before, needed);
}

}  // namespace

std::optional<Repair> judge_repair(const TrialResult& before, const TrialResult& after, double seconds_before,
                                   double seconds_after) {
  const auto unproved = [](const std::string& why) { return Repair{RepairOutcome::unproved, why}; };
  if (before.verdict != Verdict::fail) return std::nullopt;
  if (after.verdict == Verdict::fail) return Repair{RepairOutcome::still_fails};
  if (is_another_card(before.info, after.info)) return unproved("the new run is of another card");
  if (after.verdict != Verdict::pass) return unproved("the new run is " + name_of(after.verdict));
  for (const Finding& finding : before.findings) {
    if (finding.verdict != Verdict::fail) continue;
    if (!ran_again(finding, before, after)) return unproved("the test that failed was not run again");
    if (!was_covered(finding, after)) return unproved("the range that failed was not tested again");
    if (!had_time(finding, before, seconds_before, seconds_after))
      return unproved("the new run was too short for the failure to come back");
  }
  // Better cooling is a repair, but it leaves the defect in place.
  const auto onset = heat_onset_of(before);
  const auto celsius = after.telemetry.peak.celsius();
  if (!onset || !celsius || *celsius >= onset->failing_celsius) return Repair{RepairOutcome::passes_now};
  return Repair{RepairOutcome::passes_now,
                fmt::format("but only up to {}: it had failed at {}, and may again if it gets that hot",
                            format_celsius(*celsius), format_celsius(onset->failing_celsius))};
}

std::string describe_repair(const Repair& repair) {
  switch (repair.outcome) {
    case RepairOutcome::passes_now:
      return "failed before, passes now" + (repair.remark.empty() ? "" : ", " + repair.remark);
    case RepairOutcome::still_fails: return "still fails";
    case RepairOutcome::unproved: break;
  }
  return "failed before, and no repair is shown: " + repair.remark;
}

}  // namespace vramwalk
