#include "report/html/maps.h"

#include <ranges>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "report/layout.h"

namespace vramwalk::html {
namespace {

std::string swatch(const Mark& mark) { return fmt::format(R"(<i class="{}"></i>)", mark.style); }

std::string marked_figure(const std::string& title, const std::string& markup, const std::set<Mark>& used) {
  std::string legend;
  for (const Mark& mark : std::views::reverse(used)) legend += "<span>" + swatch(mark) + mark.meaning + "</span>";
  return fmt::format("<figure>{}{}<div class=\"legend\">{}</div></figure>\n",
                     title.empty() ? "" : "<p>" + escaped(title) + "</p>", markup, legend);
}

std::string strip(const Map& map, std::set<Mark>& used) {
  // Percentages of the width.
  constexpr double kThinnest = 1.2;
  constexpr double kVisibleGap = 0.1;
  std::vector<Patch> patches = map.patches;
  std::ranges::stable_sort(patches, std::less(), &Patch::mark);
  std::string boxes;
  RangeSet covered;
  for (const auto& [range, mark] : patches) {
    const double width = std::clamp(100 * ratio(range.size(), map.length), kThinnest, 100.0);
    boxes += fmt::format(R"(<i class="{}" style="left:{:.2f}%;width:{:.2f}%"></i>)", mark.style,
                         std::min(100 - width, 100 * ratio(range.begin, map.length)), width);
    used.insert(mark);
    covered.add(range);
  }
  if (100 * ratio(covered.bytes(), map.length) < 100 - kVisibleGap) used.insert(kUntested);
  return fmt::format(R"(<div class="strip {}" role="img" aria-label="Memory map">{}</div>)"
                     R"(<div class="ticks"><span>0</span><span>{}</span><span>{}</span></div>)",
                     kUntested.style, boxes, format_bytes(map.length / 2), format_bytes(map.length));
}

std::string named_cells(const Map& map, std::set<Mark>& used) {
  std::string boxes;
  for (u64 index = 0; index < map.cells.size(); ++index) {
    const Mark mark = map.worst_in({index, index + 1});
    boxes += "<span>" + swatch(mark) + escaped(map.cells[index]) + "</span>";
    used.insert(mark);
  }
  return R"(<div class="cells">)" + boxes + "</div>";
}

}  // namespace

std::string draw(const Map& map) {
  std::set<Mark> used;
  const std::string markup = map.cells.empty() ? strip(map, used) : named_cells(map, used);
  return marked_figure(map.title, markup, used);
}

std::string draw(const Grid& grid) {
  std::set<Mark> used;
  std::string rows;
  for (const GridRow& row : grid.rows) {
    rows += fmt::format("<div><span>{}</span><span>{}</span></div>\n", escaped(row.name),
                        joined(transformed(row.marks, swatch), ""));
    used.insert(row.marks.begin(), row.marks.end());
  }
  return rows.empty() ? "" : marked_figure("", R"(<div class="grid">)" + rows + "</div>", used);
}

}  // namespace vramwalk::html
