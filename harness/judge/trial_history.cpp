#include "judge/trial_history.h"

#include "judge/clocks.h"
#include "judge/clues.h"
#include "judge/corruption.h"
#include "judge/coverage.h"
#include "judge/grid.h"
#include "judge/links.h"
#include "judge/rerun.h"
#include "judge/slowness.h"

namespace vramwalk {

TrialHistory::TrialHistory(const TrialPlanned& plan)
    : health_(plan.job.device.platform), peer_health_(plan.job.device.platform) {
  result_.plan = plan;
  result_.info = plan.job.device;
  for (const std::string& name : plan.tests) result_.tests.push_back({.totals = {.test = name, .runs = 0}});
}

void TrialHistory::add(const Event& event, double now) {
  now_ = now;
  std::visit([this](const auto& alternative) { this->on(alternative); }, event);
  if (holds_any<DeviceFailed, WorkerEnded, HealthRead, DriverReported>(event)) {
    const u64 stops = workers_.faults.first_faults().size() + workers_.grid.fault_count() +
                      std::max<u64>(workers_.hangs.size(), workers_.resets.count());
    clocks_.count_trouble(health_.new_ecc_error_count(), stops + health_.new_hardware_errors(), now);
  }
}

void TrialHistory::on(const CheckedPassively& passive) {
  result_.passive = passive.reason;
  result_.tests.clear();
  result_.plan.tests.clear();
  result_.plan.tests_memory = false;
}

void TrialHistory::on(const TestStarted& started) {
  add_to(result_, started);
  is_under_load_ = true;
}

void TrialHistory::on(const Progress& progress) {
  tests_.add(progress, result_);
  clocks_.add(progress, now_);
}

void TrialHistory::on(const LoadMeasured& load) {
  timeline_.add_rate(now_, load.gbps);
  clocks_.add(load, now_);
}

void TrialHistory::on(const SensorsRead& read) {
  timeline_.add_sensors(now_, read.sensors);
  clocks_.add(read.sensors, now_);
  Sensors loaded = read.sensors;
  // The clock that counts is the one at which the memory is tested.
  if (result_.memory_twin && !tests_.progress().is_on_twin) loaded.memory_mhz.reset();
  if (is_under_load_) raise_to(result_.telemetry.under_load, loaded);
}

void TrialHistory::on(const WorkerEnded& end) {
  const bool was_testing =
      result_.memory.arena && !workers_.finished && !workers_.ended && !workers_.just_faulted && !workers_.was_reset;
  if (end.ending == Ending::stopped && plan().job.options.until_stopped && was_testing) {
    if (tests_.progress().is_diagnosing && !has_failed()) {
      result_.problems.emplace_back("it was stopped while it looked into wrong data; run it again");
    } else if (is_stop_confirmed_) {
      workers_.finished = true;
      tests_.stop(result_);
    } else {
      result_.problems.emplace_back("the card was not answering when the test was stopped, and may have hung");
    }
  }
  workers_.add(end, situation());
  // Some drivers answer a reset with the error of a fault, and only the event log tells the two apart.
  if (result_.info.is_on_windows_desktop() && workers_.just_faulted && has_logged_reset_ &&
      !health_.blames_us_or_card())
    workers_.count_fault_as_reset(situation());
}

void TrialHistory::on(const DriverReported& report) {
  health_.add(report, moment());
  has_logged_reset_ = has_logged_reset_ || (report.cause == Cause::watchdog && !report.is_from_before);
}

// An integrated GPU has as much memory as each API offers.
void TrialHistory::on(const TwinOpened& opened) {
  result_.memory_twin = {opened.info.id(), opened.info.driver};
  if (opened.info.kind == MemoryKind::discrete) return;
  result_.info.kind = opened.info.kind;
  result_.info.memory_bytes = opened.info.memory_bytes;
}

// The worker's own view, with the target that its runtime reports, under the name that the user knows.
void TrialHistory::on(const DeviceFound& found) {
  workers_.appeared = true;
  result_.info = found.info;
  result_.info.ordinal = plan().job.device.ordinal;
  result_.info.chip = plan().job.device.chip;
}

void TrialHistory::on(const ErrorsFound& found) {
  add_bad_ranges(errors_, found.ranges);
  for (const BadRange& bad : found.ranges) timeline_.add_errors(bad.first_seen.seconds, bad.errors);
}

// Each worker may send as many as were asked for.
void TrialHistory::on(const ErrorsSampled& sampled) {
  const u64 room = std::min(plan().job.options.kept_samples, kMaxKeptSamples) - kept_samples_;
  if (room == 0 || sampled.samples.empty()) return;
  std::vector<Sample>& samples = result_.memory.sampled.emplace_back(sampled).samples;
  samples.resize(std::min(room, samples.size()));
  kept_samples_ += samples.size();
}

void TrialHistory::on(const Found& found) {
  Finding finding = found.finding;
  if (finding.test.empty() && finding.symptom() != Symptom::reported) finding.test = tests_.progress().test;
  add_finding(found_, finding);
  if (finding.count) timeline_.add_errors(finding.first_seen.value_or(moment()).seconds, *finding.count);
}

void TrialHistory::on(const CountersCorrupted& corrupted) {
  result_.findings.push_back(counter_corruption_finding(corrupted.errors));
}

void TrialHistory::on(const UnitsTested& tested) {
  result_.tested_units =
      filtered(result_.tested_units.value_or(tested.units), [&](u32 unit) { return includes(tested.units, unit); });
}

void TrialHistory::on(const SpeedsMeasured& speeds) {
  result_.memory.speeds = speeds.bins;
  speed_map_origin_ = {.test = tests_.progress().test, .round = tests_.progress().round, .first_seen = moment()};
}

void TrialHistory::on(const CurvesMeasured& curves) {
  result_.memory.curve = curves.curve;
  result_.memory.levels = find_levels(curves.curve, result_.info.caches);
  result_.memory.strides = curves.strides;
}

void TrialHistory::on(const PeerRead& read) {
  const Moment now{now_, peer_timeline_.celsius()};
  if (read.sensors) peer_timeline_.add_sensors(now_, *read.sensors);
  if (read.health) peer_health_.add(*read.health, now);
  if (read.report) peer_health_.add(*read.report, now);
}

void TrialHistory::on(const WorkerRestarted& restarted) {
  tests_.restart(result_);
  clocks_.restart();
  workers_.restart(restarted.recovery);
  health_.reopen();
  has_logged_reset_ = false;
}

void TrialHistory::on(const Problem& problem) {
  workers_.blocks_fallback = workers_.blocks_fallback || problem.blocks_fallback;
  workers_.is_driver_hung = workers_.is_driver_hung || problem.is_driver_hung;
  add_once(result_.problems, problem.message);
}

WorkerHistory::Situation TrialHistory::situation() {
  return {result_, tests_.progress(), moment(), timeline_.peak().other_processes > 0U, has_failed()};
}

bool TrialHistory::has_failed() const {
  return !errors_.empty() || !result_.findings.empty() || !workers_.hangs.empty() || workers_.has_faulted() ||
         includes(found_, Verdict::fail, &Finding::verdict) || health_.has_failed() || peer_health_.has_failed();
}

bool TrialHistory::can_go_on() const {
  // Code for another chip is not run again and again, unless it is of the same family and has got as far as a walk.
  const bool may_repeat =
      !is_overridden(plan().job) || (workers_.faulted_in_cell && can_run(result_.info.chip, result_.info.target));
  const bool searches = workers_.just_faulted && !was_reset() && may_repeat;
  return (searches || workers_.just_interrupted) &&
         (!workers_.has_faulted() || (result_.memory.arena && workers_.faults.is_worth_a_search(result_.restarts)));
}

TrialOutcome TrialHistory::outcome() const {
  if (!errors_.empty() || result_.has(FindingKind::counter_corruption) ||
      includes(found_, Symptom::wrong_data, &Finding::symptom) ||
      includes(found_, FindingKind::lost_writes, &Finding::kind))
    return TrialOutcome::wrong_data;
  if (!workers_.hangs.empty()) return TrialOutcome::hung;
  return has_failed() ? TrialOutcome::faulted : workers_.outcome(result_);
}

void TrialHistory::add_telemetry(TrialResult& result) const {
  health_.report_to(result);
  if (!result.telemetry.log_position) result.telemetry.log_position = plan().job.recovery.log_position;
  timeline_.judge_rate(result);
  timeline_.judge_sensors(result);
  result.telemetry.timeline = timeline_.points();
  result.telemetry.peak = timeline_.peak();
  // The count leaves out one process as our own, and there was none.
  if (result.passive) result.telemetry.peak.other_processes.reset();
  result.telemetry.clocks = clocks_.table(!workers_.finished);
  // A pass says so under "Not covered". The advice after a failed `watch` needs it too.
  if (const auto missed = missed_clock_of(result); missed && plan().job.options.until_stopped && has_failed())
    result.notes.push_back("This did not test " + *missed);
  if (const u64 others = result.telemetry.peak.other_processes.value_or(0)) {
    result.notes.push_back(others == 1 ? "Another process was using the card"
                                       : fmt::format("{} other processes were using the card", others));
  }
  if (result.memory.arena && result.lacks_ecc_counts())
    result.notes.emplace_back("ECC is on, and its counters cannot be read. Errors that it corrected would go unseen");
  if (plan().job.options.max_celsius && workers_.finished && !result.telemetry.peak.celsius())
    result.notes.emplace_back("The temperature cannot be read, so --max-temp had no effect");
}

// Each finding of the two cards' own says which card it is about.
void TrialHistory::add_peer_telemetry(TrialResult& result) const {
  if (plan().job.peers.empty()) return;
  for (Finding& finding : result.findings) {
    if (finding.symptom() == Symptom::reported || finding.kind == FindingKind::slowdown)
      finding.found_on = result.info.id();
  }
  result.telemetry.peer_peak = peer_timeline_.peak();
  TrialResult peer;
  peer_health_.report_to(peer);
  peer_timeline_.judge_sensors(peer);
  for (const Finding& finding : peer.findings)
    result.findings.emplace_back(finding).found_on = plan().job.peers.front().id();
}

void TrialHistory::add_findings(TrialResult& result) const {
  std::vector<Finding> faults = workers_.faults.findings(workers_.finished);
  extend(faults, workers_.grid.findings());
  // Vulkan has one error for our own fault, for a lack of memory, and for a reset that another program caused.
  const bool is_unconfirmed = faults.size() == 1 && faults[0].intermittent == true && !health_.blames_us_or_card();
  // On Windows such a reset reaches every API, and the log may tell of it only after the worker has ended.
  const bool may_be_reset = result.info.is_on_windows_desktop() && faults.size() == 1 && workers_.resets.count() == 0 &&
                            (result.restarts == 0 || faults[0].intermittent == true) && health_.saw_timeout() &&
                            !health_.blames_us_or_card();
  if ((workers_.faulted_on_vulkan && is_unconfirmed) || may_be_reset) {
    result.outcome = errors_.empty() ? TrialOutcome::unfinished : result.outcome;
    result.problems.push_back(faults[0].message + ", and another program can cause that too; run it again");
  } else {
    extend(result.findings, faults);
  }

  std::vector<Finding> found = found_;
  for (Finding& finding : found) {
    if (finding.count) finding.message = counted(*finding.count, "run") + " of " + finding.message;
    if (finding.wrong_bits != 0)
      finding.message += "; the errors were in " + describe_bits(bits_in(finding.wrong_bits));
  }
  const std::vector<BadRange> errors = reconcile(without_errors_of_units(errors_, found));
  for (const BadRange& bad : errors) result.findings.push_back(corruption_finding(bad));
  result.clues = find_clues(errors, result.info.memory_bytes, result.memory.tested_bytes);
  if (const auto clue = wrong_pattern_clue(result.memory.grid)) result.clues.push_back(*clue);
  result.memory.real_capacity_bytes = real_capacity_of(errors, result.info.memory_bytes);
  for (Finding& slow : find_slow_ranges(result.info, result.memory.speeds)) {
    slow.test = speed_map_origin_.test;
    slow.round = speed_map_origin_.round;
    slow.first_seen = speed_map_origin_.first_seen;
    result.findings.push_back(std::move(slow));
  }
  extend(result.findings, found);
  if (plan().job.options.is_health_check()) take_rate_from_march(result);
  judge_against_peak(result);
  judge_host_link(result);
  if (plan().job.options.is_health_check()) judge_link_width(result);
  for (Finding& finding : result.findings) finding.rerun = rerun_command(result, finding);
}

void TrialHistory::add_shortfall(TrialResult& result) const {
  if (workers_.finished) {
    // What faults is reported as such, not as untested.
    if (const auto missing = workers_.has_faulted() ? std::nullopt : missing_proof(result))
      result.problems.push_back(*missing);
  } else if (workers_.ended && workers_.just_faulted && result.restarts > 0 && !can_go_on()) {
    result.problems.push_back(
        fmt::format("it still faulted after {} restarts, so the rest was not tested", result.restarts));
  } else if (!workers_.started) {
    result.problems.emplace_back("it did not start");
  } else if (!workers_.ended) {
    const auto& range = tests_.progress().in_flight;
    result.problems.push_back("the journal ends" + during(tests_.progress()) +
                              (range ? ", with " + format_range(*range) + " in flight" : ""));
  }
}

TrialResult TrialHistory::result() const {
  TrialResult result = result_;
  result.outcome = outcome();
  extend(result.findings, workers_.hangs);
  add_telemetry(result);
  add_peer_telemetry(result);
  tests_.report_to(result);
  workers_.grid.report_to(result);
  add_findings(result);
  add_shortfall(result);
  workers_.resets.report_to(result, workers_.finished);
  note_coverage(result);
  result.has_finished = workers_.finished;
  if (result.outcome == TrialOutcome::passed && !result.problems.empty()) result.outcome = TrialOutcome::unfinished;
  return result;
}

}  // namespace vramwalk
