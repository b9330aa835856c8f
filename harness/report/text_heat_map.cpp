#include "report/text_heat_map.h"

#include <set>
#include <span>

namespace vramwalk {
namespace {

std::string blanks(size_t width, std::string_view text) {
  return fmt::format("{:{}}", "", subtract_or_zero(width, width_of(text)));
}

std::string painted(const std::string& text, const Mark& mark, const Palette& palette) {
  if (mark == kRightData) return text;
  return mark == kUntested ? palette.faint(text) : palette.as(mark.colour, text);
}

// The first line is the head. Each begins with its row's name.
std::vector<std::string> named_lines(const HeatMap& map, size_t indent) {
  const size_t width = std::ranges::max(transformed(map.row_names, width_of));
  std::vector<std::string> lines{std::string(indent + width, ' ')};
  for (const std::string& name : map.row_names) lines.push_back(std::string(indent, ' ') + name + blanks(width, name));
  return lines;
}

std::string as_text(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  return text;
}

std::string with_figures(const HeatMap& map, size_t indent, const Palette& palette) {
  const HeatPanel& panel = map.panels.front();
  std::vector<std::string> lines = named_lines(map, indent);
  std::vector<size_t> widths = transformed(map.column_names, width_of);
  for (const auto& row : panel.rows) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].text().size());
  }
  const size_t gap =
      lines.front().size() + sum_of(widths, std::identity()) + (2 * widths.size()) <= palette.columns() ? 2 : 1;
  for (size_t column = 0; column < widths.size(); ++column) {
    lines.front() += blanks(gap + widths[column], map.column_names[column]) + map.column_names[column];
    for (size_t row = 0; row < panel.rows.size(); ++row) {
      const HeatCell& cell = panel.rows[row][column];
      lines[row + 1] += blanks(gap + widths[column], cell.text()) + painted(cell.text(), cell.mark, palette);
    }
  }
  return as_text(lines);
}

std::string with_marks(const HeatMap& map, size_t indent, const Palette& palette) {
  constexpr size_t kGap = 2;
  std::string text;
  for (auto panel = map.panels.begin(); panel != map.panels.end();) {
    std::vector<std::string> lines = named_lines(map, indent);
    for (const auto first = panel; panel != map.panels.end(); ++panel) {
      const std::string title = printable(panel->title);
      const size_t width = std::max(width_of(title), map.column_names.size());
      if (panel != first && width_of(lines.front()) + kGap + width > palette.columns()) break;
      lines.front() += std::string(kGap, ' ') + title + blanks(width, title);
      for (size_t row = 0; row < panel->rows.size(); ++row) {
        lines[row + 1].append(kGap, ' ');
        for (const HeatCell& cell : panel->rows[row]) lines[row + 1] += painted({cell.mark.symbol}, cell.mark, palette);
        lines[row + 1].append(width - map.column_names.size(), ' ');
      }
    }
    text += as_text(lines);
  }
  return text;
}

}  // namespace

std::string heat_map_lines(const HeatMap& map, size_t indent, const Palette& palette) {
  const bool has_figures = map.panels.size() == 1;
  std::set<Mark> used;
  for (const HeatPanel& panel : map.panels) {
    for (const auto& row : panel.rows) {
      for (const HeatCell& cell : row) used.insert(cell.mark);
    }
  }
  // Beside figures, the other marks are words.
  if (has_figures) std::erase_if(used, [](const Mark& mark) { return mark == kRightData || kSlow < mark; });
  const auto explained = [&](const Mark& mark) { return painted({mark.symbol}, mark, palette) + " " + mark.meaning; };
  const std::string marks = joined(transformed(used, explained), "   ");
  return (has_figures ? with_figures(map, indent, palette) : with_marks(map, indent, palette)) +
         (marks.empty() ? "" : std::string(indent, ' ') + marks + "\n");
}

}  // namespace vramwalk
