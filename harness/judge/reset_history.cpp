#include "judge/reset_history.h"

#include "judge/clocks.h"

namespace vramwalk {

// A desktop and a browser keep a card busy for far less of the time, and a game for far more.
bool ResetHistory::was_alone() const {
  constexpr double kMostBusyShare = 0.2;
  return others_busy_share_ && *others_busy_share_ < kMostBusyShare && !lost_memory_to_others_;
}

ResetHistory::Outcome ResetHistory::add(const std::string& when, const Progress& progress) {
  is_retry_due_ = ++count_ == 1;
  if (is_retry_due_) {
    first_ = when;
    seconds_to_first_ = progress.seconds;
    return Outcome::retry;
  }
  lost_memory_to_others_ = progress.spilled_bytes > 0;
  return was_alone() ? Outcome::failure : Outcome::doubt;
}

void ResetHistory::restart(const Recovery& recovery) {
  if (std::exchange(is_retry_due_, false)) retry_began_ = recovery.elapsed_seconds;
}

std::string ResetHistory::doubt_after_retry(const TrialResult& result) const {
  if (result.plan.job.options.until_stopped) return "a reset can undo an overclock";
  if (has_overclocked_memory(result) || has_overclocked_core(result))
    return "the card was overclocked, which a reset can undo; test it at its default clocks";
  const double retry = result.plan.duration.value_or(kMaxSeconds) - retry_began_;
  if (retry_began_ == 0 || retry >= seconds_to_first_) return "";
  return fmt::format("it had taken {} to show, and the tests then ran for only {}", format_seconds(seconds_to_first_),
                     format_seconds(retry));
}

void ResetHistory::report_to(TrialResult& result, bool has_finished) const {
  if (count_ == 0 || (count_ > 1 && was_alone())) return;
  const std::string first = "Windows reset the card" + first_;
  std::string rest = ", and any program on it can cause that";
  if (count_ > 1) {
    rest = others_busy_share_ ? ", and again while another program was using it; close that program"
                              : ", and again, but does not tell whether another program was using it";
  } else if (has_finished) {
    const std::string doubt = doubt_after_retry(result);
    if (doubt.empty()) {
      result.notes.push_back(first +
                             ". Any program can cause that, and it did not come back when every test was repeated");
      return;
    }
    rest = ". That did not come back, but " + doubt;
  }
  result.problems.insert(result.problems.begin(), first + rest);
}

}  // namespace vramwalk
