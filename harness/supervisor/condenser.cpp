#include "supervisor/condenser.h"

namespace vramwalk {

void Condenser::add(const Event& event, double now) {
  if (const auto* progress = std::get_if<Progress>(&event)) {
    progress_ = *progress;
    round_ = progress->round;
    if (progress->round == 1 && journaled_step_ != std::pair(progress->test, progress->step)) pass_progress(now);
    return;
  }
  if (const auto* finished = std::get_if<TestFinished>(&event); finished != nullptr && round_ > 1) {
    if (const auto [sum, is_new] = totals_.try_emplace(finished->test, *finished); !is_new) sum->second.add(*finished);
    return;
  }
  if (gather_errors(event, now)) {
    if (now >= errors_due_) pass_errors(now);
    return;
  }
  if (!is_news(event, now)) return;
  if (is_telemetry(event) || std::holds_alternative<LoadMeasured>(event)) {
    journal_(event);
    return;
  }
  pass_errors(now);
  pass_totals(now);
  pass_progress(now);
  journal_(event);
}

// Of repeated maps the worst stands, and of other measurements the first. Sensors are kept about once a second.
bool Condenser::is_news(const Event& event, double now) {
  if (const auto* read = std::get_if<SensorsRead>(&event)) {
    celsius_ = read->sensors.celsius();
    if (now < sensors_due_) return false;
    sensors_due_ = now + (now < 60 ? 0 : 0.9);
  }
  if (const auto* speeds = std::get_if<SpeedsMeasured>(&event)) {
    u64 slow = 0;
    for (const SpeedBin& bin : speeds->bins) slow += bin.slow ? bin.range.size() : 0;
    if (slow_bytes_ && slow <= *slow_bytes_) return false;
    slow_bytes_ = slow;
  }
  const bool is_measurement = std::holds_alternative<RatesMeasured>(event) ||
                              std::holds_alternative<LatenciesMeasured>(event) ||
                              std::holds_alternative<SizeTried>(event);
  return !is_measurement || round_ == 1;
}

bool Condenser::gather_errors(const Event& event, double now) {
  if (const auto* found = std::get_if<ErrorsFound>(&event)) {
    std::vector<BadRange> ranges = found->ranges;
    for (BadRange& bad : ranges) bad.first_seen = {now, celsius_};
    add_bad_ranges(errors_, ranges);
    return true;
  }
  const auto* const wrong = std::get_if<Miscalculated>(&event);
  if (wrong == nullptr) return false;
  if (miscalculated_.launches == 0) miscalculated_ = {0, wrong->test, wrong->round, {now, celsius_}};
  miscalculated_.launches += wrong->launches;
  return true;
}

void Condenser::tick(double now) {
  if (now >= errors_due_) pass_errors(now);
  if (now >= totals_due_) pass_totals(now);
  if (now >= progress_due_) pass_progress(now);
}

void Condenser::pass_progress(double now) {
  if (!progress_) return;
  journal_(*progress_);
  journaled_step_ = {progress_->test, progress_->step};
  progress_.reset();
  progress_due_ = now + 1;
}

void Condenser::pass_totals(double now) {
  constexpr double kPeriodSeconds = 30;
  for (const auto& [test, totals] : std::exchange(totals_, {})) journal_(totals);
  totals_due_ = now + kPeriodSeconds;
}

void Condenser::pass_errors(double now) {
  if (errors_.empty() && miscalculated_.launches == 0) return;
  if (!errors_.empty()) journal_(ErrorsFound{std::exchange(errors_, {})});
  if (miscalculated_.launches > 0) journal_(std::exchange(miscalculated_, {}));
  // Ever more seldom, so that hours on a bad card stay small.
  errors_due_ = now + std::max(1.0, now / 60);
}

}  // namespace vramwalk
