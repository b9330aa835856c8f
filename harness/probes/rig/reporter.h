#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/event.h"
#include "probes/rig/host_pattern.h"
#include "probes/rig/test_clock.h"

namespace vramwalk {

// Asked before any work is given to the device: why there must be no more.
using Objection = std::function<std::optional<std::string>()>;

// A worker's voice: it keeps the running totals, and says what is in flight.
class Reporter {
 public:
  Reporter(EventSink sink, Objection objection) : sink_(std::move(sink)), objection_(std::move(objection)) {}

  void emit(const Event& event) {
    clock_.pause_for([&] { sink_(event); });
  }
  TestClock& clock() { return clock_; }

  // `share` is this test's part of the round, and `planned_bytes` what it should move.
  void begin_test(const std::string& name, u64 round, double share, double planned_bytes);
  void begin_step(std::string step) { progress_.step = std::move(step); }
  [[nodiscard]] const TestFinished& test_totals() const { return totals_; }

  [[nodiscard]] bool may_go_on() const { return !objection_(); }
  // Throws where there must be no more work.
  void throw_if_stopped() const {
    if (const auto reason = objection_()) throw std::runtime_error(*reason);
  }

  // What the device is working on, until the next call. A fault or a hang is put down to it.
  void set_in_flight(std::optional<Range> range) {
    progress_.in_flight = range;
    show_life();
  }

  // If `work` throws or never returns, the last word is that `range` was in flight.
  template <class Work>
  void in_flight(Range range, const Work& work) {
    throw_if_stopped();
    set_in_flight(range);
    work();
    set_in_flight(std::nullopt);
  }

  void show_life() {
    progress_.seconds = clock_.seconds();
    emit(progress_);
  }
  void count_traffic(u64 bytes, double device_seconds);
  void count_tested(Range range, const Pattern& pattern);
  [[nodiscard]] bool has_checked_both_polarities(const std::vector<Range>& ranges) const {
    return without(ranges, in_both_polarities_.ranges()).empty();
  }
  void count_scouted(Range range);
  void count_spilled(u64 bytes) { progress_.spilled_bytes = std::max(progress_.spilled_bytes, bytes); }
  void set_launch_shape(std::string_view name) { progress_.launch_shape = name; }

  void report_errors(std::vector<BadRange> ranges);
  void report_miscalculation() { emit(Miscalculated{1, progress_.test, progress_.round}); }
  [[nodiscard]] u64 error_reports() const { return error_reports_; }
  [[nodiscard]] bool has_errors_near(Range range) const { return near_errors_.overlaps(range); }

 private:
  EventSink sink_;
  Objection objection_;
  Progress progress_;
  TestClock clock_;
  RangeSet tested_;
  RangeSet in_both_polarities_;
  Words latest_key_{};                   // of hashed data
  std::array<RangeSet, 2> by_polarity_;  // where that data, and its complement, were checked
  RangeSet scouted_;
  RangeSet near_errors_;
  u64 error_reports_ = 0;
  TestFinished totals_;
  double done_before_ = 0;
  double share_ = 0;
  double planned_bytes_ = 0;
};

}  // namespace vramwalk
