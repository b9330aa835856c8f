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

void ProgressEmitter::begin_test(const std::string& name, u64 round, const PlannedWork& work) {
  done_before_ += std::exchange(work_, work).share;
  test_began_ = clock_.seconds();
  totals_ = {.test = name};
  progress_.test = name;
  progress_.step.clear();
  progress_.cell.reset();
  progress_.round = round;
}

void ProgressEmitter::count_traffic(u64 bytes, double device_seconds) {
  totals_.moved_bytes += bytes;
  totals_.device_seconds += device_seconds;
  progress_.moved_bytes += bytes;
  const double of_bytes = static_cast<double>(totals_.moved_bytes) / std::max(1.0, work_.bytes);
  const double of_time = work_.seconds > 0 ? (clock_.seconds() - test_began_) / work_.seconds : 1;
  progress_.done = std::min(1.0, done_before_ + (work_.share * std::min({1.0, of_bytes, of_time})));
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
