#include "probes/rig/reporter.h"

namespace vramwalk {

void Reporter::begin_test(const std::string& name, u64 round, double share, double planned_bytes) {
  done_before_ += std::exchange(share_, share);
  planned_bytes_ = planned_bytes;
  totals_ = {.test = name};
  progress_.test = name;
  progress_.step.clear();
  progress_.round = round;
}

void Reporter::count_traffic(u64 bytes, double device_seconds) {
  totals_.moved_bytes += bytes;
  totals_.device_seconds += device_seconds;
  progress_.moved_bytes += bytes;
  const double of_test = std::min(1.0, static_cast<double>(totals_.moved_bytes) / std::max(1.0, planned_bytes_));
  progress_.done = std::min(1.0, done_before_ + (share_ * of_test));
}

void Reporter::count_tested(Range range, const Pattern& pattern) {
  tested_.add(range);
  progress_.tested = tested_.ranges();

  // Plain data repeats itself, so it would not show that two offsets share their cells.
  if (pattern.plain != 0) return;
  const Words key = std::to_array(pattern.key);
  if (std::exchange(latest_key_, key) != key) by_polarity_ = {};
  const size_t polarity = pattern.invert == 0 ? 0 : 1;
  by_polarity_[polarity].add(range);
  for (const Range& other : by_polarity_[1 - polarity].ranges()) in_both_polarities_.add(other.clipped_to(range));
  progress_.in_both_polarities = in_both_polarities_.ranges();
}

void Reporter::count_scouted(Range range) {
  scouted_.add(range);
  progress_.scouted = scouted_.ranges();
}

void Reporter::report_errors(std::vector<BadRange> ranges) {
  if (ranges.empty()) return;
  ++error_reports_;
  for (BadRange& bad : ranges) {
    bad.test = progress_.test;
    bad.round = progress_.round;
    near_errors_.add({round_down(bad.range.begin, kMiB), round_up(bad.range.end, kMiB)});  // coarse, to stay small
  }
  emit(ErrorsFound{std::move(ranges)});
}

}  // namespace vramwalk
