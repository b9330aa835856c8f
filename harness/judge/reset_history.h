#pragma once

#include "model/trial_result.h"

namespace vramwalk {

// The resets of a card by Windows. Any program can cause one, so after the first the tests are tried again, and a
// second fails the card only if nothing else was using it.
class ResetHistory {
 public:
  // What a reset comes to.
  enum class Outcome : std::uint8_t { retry, failure, doubt };

  // `when` is as in ", during march".
  Outcome add(const std::string& when, const Progress& progress);
  void add(const OthersMeasured& others) { others_busy_share_ = others.busy_share; }
  void restart(const Recovery& recovery);

  [[nodiscard]] u64 count() const { return count_; }
  [[nodiscard]] bool is_retry_due() const { return is_retry_due_; }

  // Adds the note or the problem for resets that have not failed the card.
  void report_to(TrialResult& result, bool has_finished) const;

 private:
  [[nodiscard]] bool was_alone() const;
  // Why a retry without a reset does not clear the card. Empty where it does.
  [[nodiscard]] std::string doubt_after_retry(const TrialResult& result) const;

  u64 count_ = 0;
  std::string first_;
  double seconds_to_first_ = 0;  // under test
  double retry_began_ = 0;       // likewise
  std::optional<double> others_busy_share_;
  bool lost_memory_to_others_ = false;  // during the retry, as when a game is started again
  bool is_retry_due_ = false;
};

}  // namespace vramwalk
