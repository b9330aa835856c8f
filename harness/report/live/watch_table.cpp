#include "report/layout.h"
#include "report/live/figures.h"
#include "report/live/frames.h"

namespace vramwalk {
namespace {

constexpr size_t kHeadLines = 2;
constexpr size_t kFootLines = 1;

// A count in five columns at most, as in "123k".
std::string short_count(u64 count) {
  constexpr u64 kWidest = 99999;
  if (count <= kWidest) return std::to_string(count);
  const char* prefix = "kMGTPE";
  for (count /= 1000; count > kWidest / 10; count /= 1000) ++prefix;
  return fmt::format("{}{}", count, *prefix);
}

std::string short_rate(std::optional<double> gbps) {
  return gbps && *gbps < 100 ? fmt::format("{:.1f}", *gbps) : format_reading(gbps);
}

class Columns {
 public:
  explicit Columns(const std::vector<CardStatus>& cards) {
    for (const CardStatus& card : cards) {
      id_width_ = std::max(id_width_, card.id().size());
      if (!card.rows().empty() && card.rows().back().sensors.memory_offset) has_offsets_ = true;
    }
  }

  [[nodiscard]] std::vector<Line> head() const {
    return {
        {fmt::format("{0:{1}}{2}{3:>9}{2}{4:>8}{2}{0:4}{2}{5:>11}", "", id_width_ + (has_offsets_ ? 22 : 15), gap(),
                     "Memory", "Core", "Errors")},
        {cells({"Card", "Time", "GB/s", "Offset", "MHz", "°C", "MHz", "°C", "W", "New", "Total"}) + "Held back by"}};
  }

  [[nodiscard]] std::string line(const CardStatus& card, const Row& row, size_t columns) const {
    const Sensors& read = row.sensors;
    const std::string figures =
        cells({card.id(), format_elapsed(row.seconds), short_rate(row.gbps), format_offset(read),
               format_reading(read.memory_mhz), format_reading(read.memory_celsius), format_reading(read.core_mhz),
               format_reading(read.celsius()), format_reading(read.watts), short_count(row.new_errors),
               short_count(row.errors)});
    return figures + describe_hindrances(row, subtract_or_zero(columns, width_of(figures)));
  }

  [[nodiscard]] std::string state_line(const CardStatus& card) const {
    const u64 errors = card.rows().empty() ? 0 : card.rows().back().errors;
    return fmt::format("{:<{}}  {}{}", card.id(), id_width_, card.state().empty() ? "testing" : card.state(),
                       errors > 0 ? ", after " + counted(errors, "error") : "");
  }

 private:
  [[nodiscard]] std::string cells(const std::array<std::string, 11>& cell) const {
    return fmt::format("{:<{}} {:>8} {:>5}", cell[0], id_width_, cell[1], cell[2]) +
           (has_offsets_ ? fmt::format(" {:>6}", cell[3]) : "") +
           fmt::format("{0}{1:>5} {2:>3}{0}{3:>4} {4:>3}{0}{5:>4}{0}{6:>5} {7:>5}{0}", gap(), cell[4], cell[5], cell[6],
                       cell[7], cell[8], cell[9], cell[10]);
  }

  // The column of offsets takes its room from the gaps, so that the table still fits 80 columns.
  [[nodiscard]] const char* gap() const { return has_offsets_ ? " " : "  "; }

  size_t id_width_ = 4;
  bool has_offsets_ = false;
};

// The oldest first, and then empty lines up to `height`.
std::vector<Line> lines_of(const CardStatus& card, const Columns& layout, size_t height, size_t columns) {
  std::vector<Line> lines;
  for (const Row& row : card.rows()) {
    const auto usual = &row == &card.rows().back() ? Line::Style::plain : Line::Style::faint;
    lines.push_back({layout.line(card, row, columns), row.is_clean() ? usual : Line::Style::alarm});
  }
  // With one line for the card, a last row that shows why it ended says more.
  const bool keeps_row = height == 1 && !card.rows().empty() && !card.rows().back().trouble.empty();
  if (lines.empty() || (!card.is_testing() && !keeps_row)) lines.push_back({layout.state_line(card)});
  lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(height, lines.size())));
  lines.resize(height);
  return lines;
}

}  // namespace

std::vector<Line> watch_table(const std::vector<CardStatus>& cards, os::TerminalSize room) {
  const Columns layout(cards);
  const size_t free_lines = subtract_or_zero(room.lines, kHeadLines + kFootLines);
  const size_t share = std::clamp<size_t>(free_lines / std::max<size_t>(1, cards.size()), 1, CardStatus::kMostRows);
  const bool has_gaps = share > 2;
  std::vector<Line> frame = layout.head();
  for (const CardStatus& card : cards) {
    extend(frame, lines_of(card, layout, has_gaps ? share - 1 : share, room.columns));
    if (has_gaps) frame.emplace_back();
  }
  frame.push_back(
      {"Ctrl-C ends the test and prints the report. A ? is a figure that is not known.", Line::Style::faint});
  return frame;
}

}  // namespace vramwalk
