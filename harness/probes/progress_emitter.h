#pragma once

#include <array>
#include <set>
#include <stdexcept>
#include <utility>

#include "model/event.h"
#include "probes/test_clock.h"

namespace vramwalk {

// Asked before any work is given to the device. It returns a reason to stop, such as overheating.
using StopCheck = std::function<std::optional<std::string>()>;

// What a test is expected to do, by which its progress is told.
struct PlannedWork {
  double share = 0;  // of the round
  double bytes = 0;
  double seconds = 0;  // that it lasts at least, however fast the card is
};

// Sends a worker's events. It keeps the running totals, and says what is in flight.
class ProgressEmitter {
 public:
  ProgressEmitter(EventSink sink, StopCheck stop_check) : sink_(std::move(sink)), stop_check_(std::move(stop_check)) {}

  void emit(const Event& event);
  TestClock& clock() { return clock_; }

  void begin_test(const std::string& name, u64 round, const PlannedWork& work = {});
  void begin_step(std::string step) { progress_.step = std::move(step); }
  void set_idle_card(std::string id) { progress_.idle_card = std::move(id); }
  void set_on_twin(bool is_on_twin) { progress_.is_on_twin = is_on_twin; }
  void set_cell(std::optional<CellInProgress> cell) { progress_.cell = std::move(cell); }
  [[nodiscard]] u64 round() const { return progress_.round; }
  [[nodiscard]] const TestFinished& test_totals() const { return totals_; }

  [[nodiscard]] bool may_go_on() const { return !stop_check_(); }
  // Throws where there must be no more work.
  void throw_if_stopped() const {
    if (const auto reason = stop_check_()) throw std::runtime_error(*reason);
  }

  // What the device is working on, until the next call. A fault or a hang is put down to it.
  void set_in_flight(std::optional<Range> range) {
    progress_.in_flight = range;
    heartbeat();
  }

  // If `work` throws or never returns, the last word is that `range` was in flight.
  template <class Work>
  void in_flight(Range range, const Work& work) {
    throw_if_stopped();
    set_in_flight(range);
    work();
    set_in_flight(std::nullopt);
  }

  void heartbeat() {
    progress_.seconds = clock_.seconds();
    send(progress_);
  }
  void count_traffic(u64 bytes, double device_seconds);
  void count_tested(Range range);
  void count_in_both_polarities(Range range);
  [[nodiscard]] bool has_checked_both_polarities(const std::vector<Range>& ranges) const {
    return without(ranges, in_both_polarities_.ranges()).empty();
  }
  void count_searched_clean(Range range);
  void count_spilled(u64 bytes) { progress_.spilled_bytes = std::max(progress_.spilled_bytes, bytes); }
  void set_launch_shape(std::string_view name) { progress_.launch_shape = name; }

  // From now on `begin_diagnosis` also sends the wrong words that are new, up to so many in all.
  void keep_samples(u64 count) { sample_limit_ = count; }
  // These errors have been seen, and `report_errors` will follow once they are understood.
  void begin_diagnosis(const std::vector<BadRange>& ranges);
  // An error that no finding will tell of, since its record is damaged.
  void count_unlocated_error() { ++progress_.errors; }
  void report_errors(std::vector<BadRange> ranges);
  // It gains the test and the round.
  void report(Finding finding);
  void report_all(const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) report(finding);
  }
  // Each different message is sent once.
  void report_problem(const std::string& message);
  [[nodiscard]] u64 moved_bytes() const { return progress_.moved_bytes; }
  [[nodiscard]] u64 error_reports() const { return error_reports_; }
  [[nodiscard]] bool has_errors_near(Range range) const { return near_errors_.overlaps(range); }

 private:
  void send(const Event& event) {
    clock_.pause_for([&] { sink_(event); });
  }

  EventSink sink_;
  StopCheck stop_check_;
  Progress progress_;
  TestClock clock_;
  RangeSet tested_;
  RangeSet in_both_polarities_;
  RangeSet searched_clean_;
  RangeSet near_errors_;
  std::set<std::string> problems_;
  u64 error_reports_ = 0;
  u64 sample_limit_ = 0;
  std::set<std::pair<u64, u32>> sampled_;  // the offset and the wrong bits
  TestFinished totals_;
  double done_before_ = 0;
  PlannedWork work_;
  double test_began_ = 0;  // by the clock
};

}  // namespace vramwalk
