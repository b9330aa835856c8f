#include "report/html/parts.h"

#include "base/text.h"
#include "report/html/memory_map.h"
#include "report/layout.h"

namespace vramwalk::html {

std::string element(std::string_view tag, std::string_view text, std::string_view style_class) {
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, style_class.empty() ? "" : fmt::format(R"( class="{}")", style_class),
                     escaped(text));
}

std::string badge(Verdict verdict) {
  return fmt::format(R"(<span class="badge {}">{}</span>)", name_of(verdict), upper_case(name_of(verdict)));
}

std::string bullets(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list += element("li", item);
  return list.empty() ? "" : "<ul>\n" + list + "</ul>\n";
}

std::string box(Verdict verdict, const std::string& markup) {
  return fmt::format("<div class=\"box {}\">\n{}</div>\n", name_of(verdict), markup);
}

std::string table_of_markup(const Rows& rows) {
  if (rows.size() < 2) return "";
  std::string text = "<table>\n";
  for (const auto& row : rows) {
    text += "<tr>";
    for (const std::string& cell : row) text += fmt::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", cell);
    text += "</tr>\n";
  }
  return text + "</table>\n";
}

std::string table_of_text(Rows rows) {
  for (auto& row : rows) std::ranges::transform(row, row.begin(), escaped);
  return table_of_markup(rows);
}

std::string explained_table(const ExplainedTable& table) {
  if (table.rows.empty()) return "";
  std::string text = element("h3", table.title) + table_of_text(table.rows);
  for (const std::string& sentence : table.sentences) text += element("p", sentence);
  return text;
}

std::string page(Verdict verdict, const std::string& summary, const std::string& subtitle,
                 const std::string& body_markup) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
<title>vramwalk: {}</title>
<style>
{}</style>
</head>
<body>
{}<h1>{} {}</h1>
{}{}</body>
</html>
)",
                     name_of(verdict), built_in_styles().front().text, map_patterns(), badge(verdict), escaped(summary),
                     element("p", subtitle, "faint"), body_markup);
}

}  // namespace vramwalk::html
