#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "core/event.h"

namespace vramwalk {

// Asked before any work is given to the device: why there must be no more.
using Objection = std::function<std::optional<std::string>()>;

// A worker's voice: it keeps the running totals, and says what is in flight.
class Reporter {
 public:
  Reporter(EventSink sink, Objection objection) : sink_(std::move(sink)), objection_(std::move(objection)) {}

  void emit(const Event& event) const { sink_(event); }

  // `share` is this test's part of the round, and `planned_bytes` what it should move.
  void begin_test(const std::string& name, u64 round, double share, double planned_bytes);
  void begin_step(std::string step) { progress_.step = std::move(step); }
  [[nodiscard]] const TestFinished& test_totals() const { return totals_; }

  // If `work` throws or never returns, the last word is that `range` was in flight.
  template <class Work>
  void in_flight(Range range, Work work) {
    if (const auto reason = objection_()) throw std::runtime_error(*reason);
    progress_.in_flight = range;
    show_life();
    work();
    progress_.in_flight.reset();
    show_life();
  }

  // The device refused the work that was announced.
  void withdraw() {
    progress_.in_flight.reset();
    show_life();
  }
  void show_life() const { emit(progress_); }
  void count_traffic(u64 bytes, double device_seconds);
  void count_tested(Range range);
  [[nodiscard]] u64 tested_bytes() const { return tested_.bytes(); }
  void count_scouted(Range range);

  void report_errors(std::vector<BadRange> ranges);
  void report_miscalculation() const { emit(Miscalculated{1, progress_.test, progress_.round}); }
  [[nodiscard]] u64 error_reports() const { return error_reports_; }
  [[nodiscard]] bool has_errors_near(Range range) const { return near_errors_.overlaps(range); }

 private:
  EventSink sink_;
  Objection objection_;
  Progress progress_;
  RangeSet tested_;
  RangeSet scouted_;
  RangeSet near_errors_;
  u64 error_reports_ = 0;
  TestFinished totals_;
  double done_before_ = 0;
  double share_ = 0;
  double planned_bytes_ = 0;
};

}  // namespace vramwalk
