#include "probes/progress_emitter.h"

namespace vramwalk {
namespace {

u64 errors_in(const Event& event) {
  if (const auto* found = std::get_if<ErrorsFound>(&event)) return sum_of(found->ranges, &BadRange::errors);
  if (const auto* corrupted = std::get_if<CountersCorrupted>(&event)) return corrupted->errors.errors;
  const auto* const found = std::get_if<Found>(&event);
  return found != nullptr && found->finding.symptom() == Symptom::wrong_data ? found->finding.count.value_or(1) : 0;
}

}  // namespace

void ProgressEmitter::emit(const Event& event) {
  send(event);
  if (const u64 errors = errors_in(event)) {
    progress_.errors += errors;
    heartbeat();
  }
}

void ProgressEmitter::begin_test(const std::string& name, u64 round, double share, double planned_bytes) {
  done_before_ += std::exchange(share_, share);
  planned_bytes_ = planned_bytes;
  totals_ = {.test = name};
  progress_.test = name;
  progress_.step.clear();
  progress_.round = round;
}

void ProgressEmitter::count_traffic(u64 bytes, double device_seconds) {
  totals_.moved_bytes += bytes;
  totals_.device_seconds += device_seconds;
  progress_.moved_bytes += bytes;
  const double of_test = std::min(1.0, static_cast<double>(totals_.moved_bytes) / std::max(1.0, planned_bytes_));
  progress_.done = std::min(1.0, done_before_ + (share_ * of_test));
}

void ProgressEmitter::count_tested(Range range) {
  progress_.checked_bytes += range.size();
  tested_.add(range);
  progress_.tested = tested_.ranges();
}

void ProgressEmitter::count_in_both_polarities(Range range) {
  in_both_polarities_.add(range);
  progress_.in_both_polarities = in_both_polarities_.ranges();
}

void ProgressEmitter::count_searched_clean(Range range) {
  searched_clean_.add(range);
  progress_.searched_clean = searched_clean_.ranges();
}

void ProgressEmitter::begin_diagnosis(const std::vector<BadRange>& ranges) {
  progress_.is_diagnosing = true;
  ErrorsSampled fresh{progress_.test, progress_.round};
  for (const BadRange& bad : ranges) {
    for (const Sample& sample : bad.samples) {
      if (sampled_.size() < sample_limit_ && sampled_.emplace(sample.offset, sample.expected ^ sample.read).second)
        fresh.samples.push_back(sample);
    }
  }
  if (!fresh.samples.empty()) emit(fresh);
}

void ProgressEmitter::report_errors(std::vector<BadRange> ranges) {
  progress_.is_diagnosing = false;
  if (ranges.empty()) return;
  ++error_reports_;
  for (BadRange& bad : ranges) {
    bad.test = progress_.test;
    bad.round = progress_.round;
    near_errors_.add({round_down(bad.range.begin, kMiB), round_up(bad.range.end, kMiB)});  // coarse, to stay small
  }
  emit(ErrorsFound{std::move(ranges)});
}

void ProgressEmitter::report(Finding finding) {
  finding.test = progress_.test;
  // What the machine's set-up causes would show in the first round too.
  if (finding.symptom() != Symptom::set_up) finding.round = progress_.round;
  emit(Found{std::move(finding)});
}

void ProgressEmitter::report_problem(const std::string& message) {
  if (problems_.insert(message).second) emit(Problem{message});
}

}  // namespace vramwalk
