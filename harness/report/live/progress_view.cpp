#include "report/live/progress_view.h"

#include <cmath>

#include "report/live/figures.h"
#include "report/live/frames.h"

namespace vramwalk {

void ProgressView::add(size_t card, const Event& event, double now) {
  CardStatus& status = cards_[card];
  if (const auto news = status.add(event, now)) say(status, *news);
  const auto* const finished = std::get_if<TestFinished>(&event);
  if (finished != nullptr && !screen_.is_terminal() && !row_seconds_ && status.progress().round == 1)
    say(status, fmt::format("{} took {}", finished->test, format_seconds(finished->seconds)));
  // A worker that ends gets a last row, so that its final errors are shown.
  if (row_seconds_ && std::holds_alternative<WorkerEnded>(event) && status.has_begun() &&
      (status.rows().empty() || status.has_unshown_trouble()))
    add_row(status, now);
}

void ProgressView::pause(size_t card) {
  cards_[card].pause();
  say(cards_[card], "waiting for up to a minute, since Windows stops the machine if GPUs fault too often");
}

void ProgressView::say(const CardStatus& card, const std::string& news) {
  screen_.say(fmt::format("{}: {}", card.id(), printable(news)));
}

// A run's first figures come soon, and the log of a long one stays short.
double ProgressView::seconds_between_rows(double now) const {
  if (row_seconds_) return *row_seconds_;
  if (screen_.is_terminal()) return now < 4 ? 0.5 : 2;
  return now <= 60 ? 5 : 30;
}

void ProgressView::add_row(CardStatus& card, double now) {
  const Row& row = card.take_row(now);
  if (!screen_.is_terminal()) screen_.say(plain_row(card, row) + (row_seconds_ ? "" : "  " + describe_progress(card)));
}

void ProgressView::tick(double now) {
  constexpr double kFrameSeconds = 0.1;
  if (const double period = seconds_between_rows(now); now - last_row_ >= period) {
    last_row_ = now - std::fmod(now, period);
    for (size_t card = 0; card < cards_.size(); ++card) due_.insert(card);
  }
  std::erase_if(due_, [&](size_t index) {
    CardStatus& card = cards_[index];
    if (card.awaits_reading(now)) return false;
    if (card.is_testing()) add_row(card, now);
    return true;
  });
  if (!screen_.is_terminal() || now - last_frame_ < kFrameSeconds) return;
  last_frame_ = now;
  screen_.draw(row_seconds_ ? watch_table(cards_, screen_.room()) : progress_bars(cards_, screen_.room()));
}

bool ProgressView::is_abandoned() const {
  return row_seconds_ && screen_.is_closed() &&
         std::ranges::any_of(cards_, [](const CardStatus& card) { return !card.plan().duration && card.has_begun(); });
}

}  // namespace vramwalk
