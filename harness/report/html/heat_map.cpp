#include "report/html/heat_map.h"

#include <cmath>
#include <set>

#include "base/text.h"
#include "report/layout.h"

namespace vramwalk::html {
namespace {

// The style has a shade for each. A step is a factor of about 1.6, so the lightest is 25 times slower than the darkest.
constexpr int kShades = 8;
constexpr double kShadesPerDoubling = 1.5;

double highest_value_in(const HeatMap& map) {
  double highest = 0;
  for (const HeatPanel& panel : map.panels) {
    for (const auto& row : panel.rows) {
      for (const HeatCell& cell : row) highest = std::max(highest, cell.value);
    }
  }
  return highest;
}

std::string style_of(const HeatCell& cell, double highest) {
  if (cell.mark != kRightData) return fmt::format("is-{}", cell.mark.style);
  const double steps = cell.value > 0 ? kShadesPerDoubling * std::log2(highest / cell.value) : kShades;
  return fmt::format("heat{}", kShades - 1 - static_cast<int>(std::min<double>(steps, kShades - 1)));
}

std::string head_of(const HeatMap& map) {
  std::string head = "<tr><th></th>";
  if (map.panels.size() == 1) {
    for (const std::string& name : map.column_names) head += "<th>" + escaped(name) + "</th>";
  } else {
    for (const HeatPanel& panel : map.panels)
      head += fmt::format(R"(<th colspan="{}">{}</th><th></th>)", map.column_names.size(), escaped(panel.title));
  }
  return head + "</tr>\n";
}

}  // namespace

std::string draw(const HeatMap& map) {
  if (map.panels.empty()) return "";
  const bool has_figures = map.panels.size() == 1;
  const double highest = highest_value_in(map);
  std::string rows = head_of(map);
  std::set<Mark> used;
  for (size_t row = 0; row < map.row_names.size(); ++row) {
    rows += "<tr><th>" + escaped(map.row_names[row]) + "</th>";
    for (const HeatPanel& panel : map.panels) {
      for (size_t column = 0; column < map.column_names.size(); ++column) {
        const HeatCell& cell = panel.rows[row][column];
        used.insert(cell.mark);
        const std::string symbol(cell.mark == kRightData ? 0 : 1, cell.mark.symbol);
        rows += fmt::format(R"(<td class="{}" title="{}: {}">{}</td>)", style_of(cell, highest),
                            escaped(map.column_names[column]), cell.text(), has_figures ? cell.text() : symbol);
      }
      if (!has_figures) rows += "<td></td>";
    }
    rows += "</tr>\n";
  }
  std::string marks = "Darker is faster. ";
  for (const Mark& mark : used) {
    if (mark == kRightData || (has_figures && kSlow < mark)) continue;
    marks += fmt::format(R"(<span><b class="is-{}">{}</b> {}</span>)", mark.style, mark.symbol, mark.meaning);
  }
  return fmt::format(
      "<figure><figcaption>{}</figcaption><div class=\"figures\"><table class=\"heat{}\">\n{}</table></div>"
      "<div class=\"legend\">{}</div><div class=\"legend\">{}</div></figure>\n",
      escaped(map.title), has_figures ? "" : " small", rows, marks, escaped(map.legend));
}

}  // namespace vramwalk::html
