#include "supervisor/journal_throttle.h"

namespace vramwalk {

void JournalThrottle::add(const Event& event, double now) {
  if (const auto* progress = std::get_if<Progress>(&event)) {
    progress_ = *progress;
    round_ = progress->round;
    if (progress->round == 1 && journaled_step_ != std::pair(progress->test, progress->step)) flush_progress(now);
    return;
  }
  if (const auto* finished = std::get_if<TestFinished>(&event); finished != nullptr && round_ > 1) {
    if (const auto [sum, is_new] = totals_.try_emplace(finished->test, *finished); !is_new) sum->second.add(*finished);
    return;
  }
  if (gather_errors(event, now)) {
    if (now >= errors_due_) flush_errors(now);
    return;
  }
  if (!should_record(event, now)) return;
  if (is_telemetry(event) || holds_any<LoadMeasured, ErrorsSampled>(event)) {
    journal_(event);
    return;
  }
  flush_errors(now);
  flush_totals(now);
  flush_progress(now);
  journal_(event);
}

// Of repeated maps the worst stands, and of other measurements the first. Sensors are kept about once a second.
bool JournalThrottle::should_record(const Event& event, double now) {
  if (const auto* read = std::get_if<SensorsRead>(&event)) {
    celsius_ = read->sensors.celsius();
    if (now < sensors_due_) return false;
    sensors_due_ = now + (now < 60 ? 0 : 0.9);
  }
  if (const auto* speeds = std::get_if<SpeedsMeasured>(&event)) {
    const u64 slow = sum_of(speeds->bins, [](const SpeedBin& bin) { return bin.slow ? bin.range.size() : 0; });
    if (slow_bytes_ && slow <= *slow_bytes_) return false;
    slow_bytes_ = slow;
  }
  if (const auto* tried = std::get_if<CellTried>(&event))
    return cells_.emplace(tried->cell.bytes, tried->cell.pattern, tried->cell.status == CellStatus::wrong).second;
  return !holds_any<Measured, UnitsTested, LatenciesMeasured, CurvesMeasured>(event) || round_ == 1;
}

bool JournalThrottle::gather_errors(const Event& event, double now) {
  if (const auto* found = std::get_if<ErrorsFound>(&event)) {
    std::vector<BadRange> ranges = found->ranges;
    for (BadRange& bad : ranges) bad.first_seen = {now, celsius_};
    add_bad_ranges(errors_, ranges);
    return true;
  }
  const auto* const found = std::get_if<Found>(&event);
  if (found == nullptr) return false;
  Finding finding = found->finding;
  // What the machine's set-up causes has no moment.
  if (finding.symptom() != Symptom::set_up) finding.first_seen = {now, celsius_};
  add_finding(findings_, finding);
  return true;
}

void JournalThrottle::tick(double now) {
  if (now >= errors_due_) flush_errors(now);
  if (now >= totals_due_) flush_totals(now);
  if (now >= progress_due_) flush_progress(now);
}

void JournalThrottle::flush_progress(double now) {
  if (!progress_) return;
  journal_(*progress_);
  journaled_step_ = {progress_->test, progress_->step};
  progress_.reset();
  progress_due_ = now + 1;
}

void JournalThrottle::flush_totals(double now) {
  constexpr double kPeriodSeconds = 30;
  for (const auto& [test, totals] : std::exchange(totals_, {})) journal_(totals);
  totals_due_ = now + kPeriodSeconds;
}

void JournalThrottle::flush_errors(double now) {
  if (errors_.empty() && findings_.empty()) return;
  if (!errors_.empty()) journal_(ErrorsFound{std::exchange(errors_, {})});
  for (const Finding& finding : std::exchange(findings_, {})) journal_(Found{finding});
  // Ever more seldom, so that hours on a bad card stay small.
  errors_due_ = now + std::max(1.0, now / 60);
}

}  // namespace vramwalk
