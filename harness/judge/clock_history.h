#pragma once

#include <deque>
#include <limits>

#include "model/clock_table.h"
#include "model/events/worker.h"

namespace vramwalk {

// Sorts a trial's time, traffic and errors by the memory clock that they came at.
//
// The clock is only sampled, so around a change it is not known which one was in force. Time and bytes then count for
// the lower clock, errors for the higher, and the rate for neither.
class ClockHistory {
 public:
  void add(const Sensors& sensors, double now);
  void add(const Progress& progress, double now);
  void add(const LoadMeasured& load, double now);
  // Totals for the trial, of what the worker does not count itself.
  void count_trouble(u64 ecc_errors, u64 faults, double now);
  // A new worker counts from zero.
  void restart() { counted_.checked_bytes = counted_.errors = newer_mark_.checked_bytes = 0; }

  [[nodiscard]] ClockTable table(bool was_cut_short) const;

 private:
  // A run of readings of one clock. It may have held from the last reading of the one before, and until the first of
  // the next.
  struct Level {
    double mhz = 0;
    std::optional<double> offset;
    double from = 0;
    double until = std::numeric_limits<double>::infinity();
  };

  // What was counted from `begin` on. It waits for the next reading, which may show that the clock had changed.
  struct Interval {
    double begin = 0;
    double end = 0;
    ClockStep counts;
  };

  struct Row {
    ClockStep step;
    std::deque<double> rates{};
    u64 troubled_intervals = 0;
    std::vector<double> other_suspects{};  // the lower clocks that the first of those may have had
  };

  struct Mark {
    double seconds = 0;
    u64 checked_bytes = 0;
  };

  // Those that may have been in force, from the lowest up.
  [[nodiscard]] std::vector<Level> levels_during(const Interval& interval) const;
  void hold(const Interval& interval);
  void settle(const Interval& interval);
  Row& row_for(const Level* level);

  std::deque<Level> levels_;
  double last_reading_ = 0;
  std::deque<Interval> waiting_;
  std::vector<Row> rows_;
  ClockStep counted_;  // by the latest progress
  double last_progress_ = 0;
  u64 ecc_errors_ = 0;
  u64 faults_ = 0;
  // Data that reads wrong now was written after the older of these, which lie two passes apart.
  Mark older_mark_;
  Mark newer_mark_;
};

}  // namespace vramwalk
