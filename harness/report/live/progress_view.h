#pragma once

#include <set>

#include "report/live/card_status.h"
#include "report/live/screen.h"

namespace vramwalk {

// Shows a run as it goes: bars or a table on a terminal, and plain lines anywhere else.
class ProgressView {
 public:
  // With `row_seconds` it is the view of `watch`, which has a row so often.
  ProgressView(Screen& screen, size_t cards, std::optional<double> row_seconds)
      : screen_(screen), row_seconds_(row_seconds), cards_(cards) {}

  void begin_trial(size_t card, const TrialPlanned& trial) { cards_[card] = CardStatus(trial); }
  // The card's next worker must wait.
  void pause(size_t card);

  void add(size_t card, const Event& event, double now);
  void tick(double now);
  // Takes the bars or the table off the screen.
  void clear() { screen_.clear(); }

  // Nothing reads the rows any more, as after `watch | head`, and nothing else would end the run.
  [[nodiscard]] bool is_abandoned() const;

 private:
  [[nodiscard]] double seconds_between_rows(double now) const;
  void say(const CardStatus& card, const std::string& news);
  void add_row(CardStatus& card, double now);

  Screen& screen_;
  std::optional<double> row_seconds_;
  std::vector<CardStatus> cards_;
  std::set<size_t> due_;  // the cards that are to get a row
  double last_row_ = 0;
  double last_frame_ = 0;
};

}  // namespace vramwalk
