#include "judge/reset_history.h"

namespace vramwalk {

// A desktop and a browser keep a card busy for far less of the time, and a game for far more.
bool ResetHistory::was_alone() const {
  constexpr double kMostBusyShare = 0.2;
  return others_busy_share_ && *others_busy_share_ < kMostBusyShare;
}

ResetHistory::Outcome ResetHistory::add(const std::string& when) {
  is_retry_due_ = ++count_ == 1;
  if (!is_retry_due_) return was_alone() ? Outcome::failure : Outcome::doubt;
  first_ = when;
  return Outcome::retry;
}

void ResetHistory::report_to(TrialResult& result, bool has_finished) const {
  if (count_ == 0 || (count_ > 1 && was_alone())) return;
  const std::string first = "Windows reset the card" + first_;
  // A reset undoes an overclock, so what `watch` sees afterwards says nothing of the clock before it.
  if (count_ == 1 && has_finished && !result.plan.job.options.until_stopped) {
    result.notes.push_back(first +
                           ". Any program can cause that, and it did not come back when every test was repeated");
    return;
  }
  std::string rest = ", and any program on it can cause that";
  if (count_ > 1) {
    rest = others_busy_share_ ? ", and again while another program was using it; close that program"
                              : ", and again, but does not tell whether another program was using it";
  }
  result.problems.insert(result.problems.begin(), first + rest);
}

}  // namespace vramwalk
