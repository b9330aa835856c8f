#include "analysis/device_history.h"

#include <fmt/core.h>

#include "analysis/advice.h"
#include "analysis/clues.h"
#include "analysis/corruption.h"
#include "analysis/coverage.h"
#include "analysis/peak_rate.h"
#include "analysis/rerun.h"
#include "analysis/slow_ranges.h"
#include "analysis/worker_end.h"
#include "core/text.h"

namespace vramwalk {

DeviceHistory::DeviceHistory(const TrialPlanned& plan) : health_(plan.rules_revision) {
  result_.plan = plan;
  result_.info = plan.job.device;
  for (const std::string& name : plan.tests) result_.tests.push_back({.totals = {.test = name, .runs = 0}});
}

void DeviceHistory::add(const Event& event, double now) {
  now_ = now;
  std::visit([this](const auto& alternative) { this->on(alternative); }, event);
}

// The worker's own view, with the target that its runtime reports, under the name that the user knows.
void DeviceHistory::on(const DeviceFound& found) {
  appeared_ = true;
  result_.info = found.info;
  result_.info.ordinal = plan().job.device.ordinal;
  result_.info.chip = plan().job.device.chip;
}

void DeviceHistory::on(const ErrorsFound& found) {
  add_bad_ranges(errors_, found.ranges);
  for (const BadRange& bad : found.ranges) timeline_.add_errors(bad.first_seen.seconds, bad.errors);
}

void DeviceHistory::on(const Miscalculated& wrong) {
  if (miscalculated_.launches == 0) miscalculated_ = {0, wrong.test, wrong.round, wrong.first_seen};
  miscalculated_.launches += wrong.launches;
  timeline_.add_errors(wrong.first_seen.seconds, wrong.launches);
}

void DeviceHistory::on(const Note& note) { add_once(result_.notes, note.message); }

void DeviceHistory::on(const HostLimitReached& reached) {
  if (std::ranges::count(host_limits_, reached.message, &Finding::message) > 0) return;
  host_limits_.push_back({FindingKind::host_limit, {}, progress_.test, reached.message});
}

void DeviceHistory::on(const TestStarted& started) {
  for (TestResult& test : result_.tests) {
    if (test.totals.test == started.test) test.status = TestStatus::started;
  }
}

void DeviceHistory::on(const TestFinished& finished) {
  for (TestResult& test : result_.tests) {
    if (test.totals.test != finished.test) continue;
    test.status = TestStatus::finished;
    if (result_.has_coverage()) {
      test.totals.add(finished);
    } else {
      test.totals = finished;
    }
  }
}

void DeviceHistory::on(const TestSkipped& skipped) {
  for (TestResult& test : result_.tests) {
    if (test.totals.test == skipped.test) test = {TestStatus::skipped, test.totals, skipped.reason};
  }
}

void DeviceHistory::on(const CountersCorrupted& corrupted) {
  result_.findings.push_back(counter_corruption_finding(corrupted.errors));
}

void DeviceHistory::on(const SpeedsMeasured& speeds) {
  result_.speeds = speeds.bins;
  at_speed_map_ = progress_;
  speed_map_moment_ = moment();
}

void DeviceHistory::on(const Progress& progress) {
  progress_ = progress;
  spilled_bytes_ = std::max(spilled_bytes_, progress.spilled_bytes);
  if (!progress.launch_shape.empty()) result_.launch_shape = progress.launch_shape;
  for (const Range& range : progress.tested) tested_.add(range);
  for (const Range& range : progress.in_both_polarities) in_both_polarities_.add(range);
  seconds_under_test_ = std::max(seconds_under_test_, progress.seconds);
  if (!progress.test.empty()) result_.rounds = std::max(result_.rounds, progress.round);
}

void DeviceHistory::on(const RatesMeasured& rates) {
  result_.rates.insert(result_.rates.end(), rates.rates.begin(), rates.rates.end());
}

void DeviceHistory::on(const SizeTried& tried) {
  result_.largest_buffer_bytes = tried.largest_bytes;
  std::vector<SizeStep>& sizes = result_.sizes;
  const auto step = std::ranges::lower_bound(sizes, tried.step.bytes, {}, &SizeStep::bytes);
  if (step == sizes.end() || step->bytes != tried.step.bytes) {
    sizes.insert(step, tried.step);
  } else if (step->outcome != SizeOutcome::failed) {
    *step = tried.step;
  }
}

void DeviceHistory::on(const WorkerRestarted& /*restarted*/) {
  ++result_.restarts;
  result_.moved_bytes += progress_.moved_bytes;
  progress_ = {};
  just_faulted_ = just_interrupted_ = ended_ = false;
  health_.reopen();
}

void DeviceHistory::on(const Problem& problem) {
  blocks_fallback_ = blocks_fallback_ || problem.blocks_fallback;
  add_once(result_.problems, problem.message);
}

void DeviceHistory::on(const DeviceFailed& failure) {
  blocks_fallback_ = true;
  const DeviceInfo& info = result_.info;
  const bool is_shared = info.display.value_or(false) || timeline_.peak().other_processes > 0U;
  if (info.under_mps && !failure.timed_out && !failure.by_ecc) {
    on(Problem{failure.message + whereabouts() +
               ". Under MPS, any other client's fault does that too; test without MPS"});
  } else if (info.backend == "vulkan" && failure.timed_out && is_shared) {
    was_reset_ = true;
    on(Problem{"the card hung and was reset" + whereabouts() +
               ". Any program on it can cause that; test it with no display or other program"});
  } else {
    add_failure(failure.timed_out ? FindingKind::hang : FindingKind::fault, failure.message);
  }
}

void DeviceHistory::on(const WorkerEnded& end) {
  if (examined_) return;
  ended_ = true;
  if (!just_faulted_) faults_.add_clean(progress_.scouted);
  if (finished_) return;
  stopped_ = end.ending == Ending::stopped;
  const EndCause cause = just_faulted_ || was_reset_
                             ? EndCause::unrelated
                             : cause_of(end, result_.info, progress_.in_flight.has_value(), result_.arena.has_value());
  if (cause == EndCause::other_card) {
    add_interruption();
    return;
  }
  if (result_.driver_output.empty()) result_.driver_output = end.output;
  if (just_faulted_) return;
  if (cause != EndCause::unrelated) {
    add_failure(cause == EndCause::hang ? FindingKind::hang : FindingKind::fault,
                end.ending == Ending::aborted ? "the driver aborted the process" : end.message);
    was_reset_ = was_reset_ || cause == EndCause::memory_error;
  } else if (end.ending != Ending::exited || (result_.problems.empty() && !has_failed())) {
    crashed_ = end.ending == Ending::crashed || end.ending == Ending::aborted;
    result_.problems.push_back(end.message + whereabouts());
  }
}

void DeviceHistory::add_interruption() {
  constexpr u64 kMostInterruptions = 3;
  just_interrupted_ = ++interruptions_ <= kMostInterruptions;
  if (just_interrupted_) {
    on(Note{"The reset of another card interrupted the test, which went on in a new worker"});
  } else {
    on(Problem{"resets of another card interrupted it again and again; test it alone, with --device"});
  }
}

void DeviceHistory::add_failure(FindingKind kind, const std::string& message) {
  Finding finding{kind, progress_.in_flight.value_or(Range{}), progress_.test, message + whereabouts()};
  finding.round = progress_.round;
  finding.first_seen = moment();
  for (SizeStep& step : result_.sizes) {
    if (step.outcome == SizeOutcome::unfinished) step.outcome = SizeOutcome::failed;
  }
  // A hang may have wedged the card, and is never provoked again.
  if (kind == FindingKind::hang) {
    result_.findings.push_back(finding);
    was_reset_ = true;
    return;
  }
  faults_.add_clean(progress_.scouted);
  faults_.add_fault(finding);
  just_faulted_ = true;
}

std::optional<Recovery> DeviceHistory::recovery() const {
  // Code for another chip is not run again and again.
  const bool narrows = just_faulted_ && !was_reset() && !is_overridden(plan().job);
  if (!narrows && !just_interrupted_) return std::nullopt;
  std::optional<Recovery> recovery = Recovery{};
  if (!faults_.empty()) recovery = result_.arena ? faults_.plan(result_.arena->range, result_.restarts) : std::nullopt;
  if (!recovery) return std::nullopt;
  recovery->elapsed_seconds = seconds_under_test_;
  recovery->round = result_.rounds;
  for (const TestResult& test : result_.tests) {
    if (test.status == TestStatus::finished) recovery->finished_tests.push_back(test.totals.test);
  }
  return recovery;
}

std::optional<Job> DeviceHistory::next_job() const {
  Job job = plan().job;
  if (const auto plan = recovery()) {
    job.recovery = *plan;
  } else {
    job.examines = ended_ && !finished_ && !examined_ && health_.lacks_last_reading();
    if (!job.examines) return std::nullopt;
  }
  // The shape is chosen once for a trial.
  if (!result_.launch_shape.empty()) job.options.shape = result_.launch_shape;
  job.recovery.log_position = health_.log_position();
  return job;
}

std::string DeviceHistory::whereabouts() const {
  if (progress_.test.empty()) return ", during set-up";
  return fmt::format(", during {}{}{}", progress_.test, progress_.step.empty() ? "" : " ", progress_.step);
}

TrialOutcome DeviceHistory::outcome() const {
  if (!errors_.empty() || miscalculated_.launches > 0 || result_.has(FindingKind::counter_corruption))
    return TrialOutcome::wrong_data;
  if (result_.has(FindingKind::hang)) return TrialOutcome::hung;
  if (!faults_.empty() || health_.has_failed()) return TrialOutcome::faulted;
  if (finished_) return result_.problems.empty() ? TrialOutcome::passed : TrialOutcome::unfinished;
  if (crashed_) return TrialOutcome::crashed;
  if (!ended_ || stopped_) return appeared_ ? TrialOutcome::unfinished : TrialOutcome::not_run;
  if (!appeared_) return TrialOutcome::absent;
  return result_.loaded || blocks_fallback_ ? TrialOutcome::unfinished : TrialOutcome::not_loaded;
}

void DeviceHistory::add_telemetry(DeviceResult& result) const {
  health_.report_to(result);
  timeline_.judge_rate(result);
  if (plan().rules_revision >= 2) timeline_.judge_sensors(result);
  result.timeline = timeline_.points();
  result.peak = timeline_.peak();
  if (const u64 others = result.peak.other_processes.value_or(0)) {
    result.notes.push_back(others == 1 ? "Another process was using the card"
                                       : fmt::format("{} other processes were using the card", others));
  }
  if (result.arena && result.lacks_ecc_counts())
    result.notes.emplace_back("ECC is on, and its counters cannot be read. Errors that it corrected would go unseen");
  if (plan().job.options.max_celsius && finished_ && !result.peak.celsius()) {
    result.notes.emplace_back("The temperature cannot be read, so --max-temp had no effect");
  }
}

void DeviceHistory::add_faults(DeviceResult& result) const {
  const std::vector<Finding> faults = faults_.findings(finished_);
  // Vulkan has one error for our own fault, for a lack of memory, and for a reset that another program caused.
  const bool is_unconfirmed = faults.size() == 1 && faults[0].intermittent && !health_.blames_us_or_card();
  if (result.info.backend == "vulkan" && is_unconfirmed && plan().rules_revision >= 2) {
    result.outcome = errors_.empty() ? TrialOutcome::unfinished : result.outcome;
    result.problems.push_back(faults[0].message + ", and another program can cause that too; run it again");
  } else {
    result.findings.insert(result.findings.end(), faults.begin(), faults.end());
  }
}

void DeviceHistory::add_findings(DeviceResult& result) const {
  add_faults(result);
  const std::vector<BadRange> errors = reconcile(errors_);
  for (const BadRange& bad : errors) result.findings.push_back(corruption_finding(bad));
  result.clues = find_clues(errors, result.info.memory_bytes);
  result.real_capacity_bytes = real_capacity_of(errors, result.info.memory_bytes);
  for (Finding& slow : find_slow_ranges(result.info, result.speeds)) {
    slow.test = at_speed_map_.test;
    slow.round = at_speed_map_.round;
    slow.first_seen = speed_map_moment_;
    result.findings.push_back(std::move(slow));
  }
  if (miscalculated_.launches > 0) {
    result.findings.push_back(
        {.kind = FindingKind::miscalculation,
         .range = {},
         .test = miscalculated_.test,
         .message = fmt::format("{} of a checked computation came out wrong, from data that was stored right",
                                counted(miscalculated_.launches, "run")),
         .round = miscalculated_.round,
         .first_seen = miscalculated_.first_seen});
  }
  judge_against_peak(result);
  for (Finding& finding : result.findings) {
    finding.rerun = rerun_command(result, finding);
    finding.action = action_for(finding);
  }
}

DeviceResult DeviceHistory::result() const {
  DeviceResult result = result_;
  result.outcome = outcome();
  std::ranges::copy(host_limits_, std::back_inserter(result.findings));
  result.tested = tested_.ranges();
  result.moved_bytes += progress_.moved_bytes;
  result.typical_gbps = typical_gbps_of(result.speeds);
  add_telemetry(result);
  leave_out_spill(result, spilled_bytes_);
  measure_coverage(result, in_both_polarities_.ranges(), seconds_under_test_);
  add_findings(result);

  if (finished_) {
    // What faults is reported as such, not as untested.
    if (const auto missing = faults_.empty() ? missing_proof(result) : std::nullopt)
      result.problems.push_back(*missing);
  } else if (ended_ && just_faulted_ && result.restarts > 0 && !recovery()) {
    result.problems.push_back(
        fmt::format("it still faulted after {} restarts, so the rest was not tested", result.restarts));
  } else if (!has_started()) {
    result.problems.emplace_back("it did not start");
  } else if (!ended_) {
    const auto& range = progress_.in_flight;
    result.problems.push_back("the journal ends" + whereabouts() +
                              (range ? ", with " + format_range(*range) + " in flight" : ""));
  }
  note_coverage(result);

  result.verdict = finished_ && result.problems.empty() ? Verdict::pass : Verdict::incomplete;
  for (const Finding& finding : result.findings) result.verdict = std::max(result.verdict, verdict_of(finding));
  if (result.outcome == TrialOutcome::passed && !result.problems.empty()) result.outcome = TrialOutcome::unfinished;
  const bool ran_whole = plan().job.options.only_tests.empty() &&
                         std::ranges::count(result.tests, TestStatus::skipped, &TestResult::status) == 0;
  if (result.verdict == Verdict::pass && !plan().if_clean.empty() && ran_whole) result.notes.push_back(plan().if_clean);
  return result;
}

}  // namespace vramwalk
