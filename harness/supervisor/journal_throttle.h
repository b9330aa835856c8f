#pragma once

#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "model/event.h"

namespace vramwalk {

// Stands between one worker and the journal, so that the journal grows with time and not with traffic or errors.
// No count is lost: errors are merged, not dropped. They are stamped with the time and the temperature first.
class JournalThrottle {
 public:
  explicit JournalThrottle(EventSink journal) : journal_(std::move(journal)) {}

  void add(const Event& event, double now);
  void tick(double now);

 private:
  // Says whether the event was taken.
  bool gather_errors(const Event& event, double now);
  bool should_record(const Event& event, double now);
  void flush_progress(double now);
  void flush_errors(double now);
  void flush_totals(double now);

  EventSink journal_;
  std::optional<Progress> progress_;
  std::pair<std::string, std::string> journaled_step_;
  double progress_due_ = 0;
  std::vector<BadRange> errors_;
  double errors_due_ = 0;
  std::vector<Finding> findings_;
  std::map<std::string, TestFinished> totals_;  // of the rounds after the first
  double totals_due_ = 0;
  std::optional<double> celsius_;
  double sensors_due_ = 0;
  std::optional<u64> slow_bytes_;
  std::set<std::tuple<u64, std::string, bool>> cells_;  // of a walk: each size and pattern, and whether it was wrong
  u64 round_ = 1;
};

}  // namespace vramwalk
