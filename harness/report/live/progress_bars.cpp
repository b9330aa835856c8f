#include <cmath>

#include "report/layout.h"
#include "report/live/figures.h"
#include "report/live/frames.h"

namespace vramwalk {
namespace {

constexpr size_t kBarColumns = 20;

double share_done(const CardStatus& card) {
  if (!card.has_begun()) return 0;
  const auto& duration = card.plan().duration;
  const double of_time = duration ? card.progress().seconds / *duration : 1;
  // Past its duration a run is finishing its first round.
  return of_time < 1 ? of_time : card.progress().done;
}

bool is_long(const CardStatus& card) {
  constexpr double kLongSeconds = 5;
  return std::max(card.plan().duration.value_or(0), card.progress().seconds) >= kLongSeconds;
}

}  // namespace

std::string describe_progress(const CardStatus& card) {
  const Progress& progress = card.progress();
  const double done = share_done(card);
  std::string text = fmt::format("{:.0f}%", std::floor(done * 100));
  if (done > 0 && done < 1 && !card.rows().empty())
    text += fmt::format("  {} left", format_seconds(std::ceil(progress.seconds * (1 - done) / done)));
  return printable(trimmed(fmt::format("{}  {} {}", text, progress.test, progress.step)));
}

std::vector<Line> progress_bars(const std::vector<CardStatus>& cards, os::TerminalSize room) {
  const bool has_room = 2 * cards.size() <= room.lines;
  std::vector<Line> frame;
  for (const CardStatus& card : cards) {
    const Row row = card.rows().empty() ? Row{} : card.rows().back();
    const bool has_figures = has_room && !card.rows().empty() && (is_long(card) || row.errors > 0);
    std::string status(card.state());
    if (status.empty())
      status = fmt::format("{:>9}  {}", row.gbps ? format_gbps(*row.gbps) : "", describe_progress(card));
    if (!has_figures && row.errors > 0) status.insert(0, counted(row.errors, "error") + "  ");
    const std::string filled(static_cast<size_t>(share_done(card) * kBarColumns), '#');
    frame.push_back({fmt::format("{:<6} [{:-<{}}] {}", card.id(), filled, kBarColumns, status)});
    if (!has_figures) continue;
    const bool is_tight = width_of(describe_figures(row) + describe_hindrances(row, 0)) + 4 > room.columns;
    const std::string figures = "  " + describe_figures(row, is_tight) + "  ";
    frame.push_back({figures + describe_hindrances(row, subtract_or_zero(room.columns, width_of(figures))),
                     row.is_clean() ? Line::Style::plain : Line::Style::alarm});
  }
  return frame;
}

}  // namespace vramwalk
