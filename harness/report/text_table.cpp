#include "report/text_table.h"

#include <cmath>

namespace vramwalk {
namespace {

constexpr size_t kColumnGap = 2;

// The width that a column has, and the least that it can have without breaking a word.
struct ColumnWidth {
  size_t chosen = 0;
  size_t least = 0;
};

std::string symbols_in(const Cell& cell) {
  constexpr double kLongestBar = 20;
  constexpr std::array kHeights{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  if (cell.bar) return fmt::format("{:#<{}}", "", std::max(1L, std::lround(kLongestBar * *cell.bar)));
  const auto height_of = [&](double share) {
    return std::string(kHeights.at(static_cast<size_t>(std::lround(share * (kHeights.size() - 1)))));
  };
  return joined(transformed(cell.sparkline, height_of), "");
}

std::vector<ColumnWidth> fit_columns(const std::vector<TableRow>& rows, size_t room) {
  std::vector<ColumnWidth> widths;
  for (const TableRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      ColumnWidth& width = widths[column];
      width.chosen = std::max(width.chosen, width_of(row[column].text));
      for (const std::string_view word : split(row[column].text, ' '))
        width.least = std::max(width.least, width_of(word));
    }
  }
  for (ColumnWidth& width : widths) width.chosen = std::max(width.least, std::min(width.chosen, room));
  while (sum_of(widths, &ColumnWidth::chosen) + (kColumnGap * widths.size()) > room + kColumnGap) {
    const auto loosest =
        std::ranges::max_element(widths, {}, [](const auto& each) { return each.chosen - each.least; });
    if (loosest->chosen == loosest->least) break;
    --loosest->chosen;
  }
  return widths;
}

std::string row_lines(const TableRow& row, const std::vector<ColumnWidth>& widths, size_t indent,
                      const Palette& palette) {
  std::vector<std::vector<std::string>> cells;
  size_t height = 1;
  for (size_t column = 0; column < row.size(); ++column)
    height = std::max(height, cells.emplace_back(wrapped(row[column].text, widths[column].chosen)).size());
  std::string text;
  for (size_t index = 0; index < height; ++index) {
    std::string line(indent, ' ');
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string part = index < cells[column].size() ? cells[column][index] : "";
      const std::optional<Verdict> verdict = row[column].verdict;
      line += verdict && !part.empty() ? palette.as(*verdict, part) : part;
      line.append(subtract_or_zero(widths[column].chosen, width_of(part)) + kColumnGap, ' ');
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace

std::string table_lines(const Table& table, size_t indent, const Palette& palette) {
  std::vector<TableRow> rows = table.rows;
  if (!table.head.empty()) rows.insert(rows.begin(), table.head);
  for (TableRow& row : rows) {
    for (Cell& cell : row) cell.text = trimmed(printable(cell.text) + " " + symbols_in(cell));
  }
  const std::vector<ColumnWidth> widths = fit_columns(rows, subtract_or_zero(palette.columns(), indent));
  std::string text;
  for (const TableRow& row : rows) text += row_lines(row, widths, indent, palette);
  return text;
}

}  // namespace vramwalk
