// Lays out a document as a web page. The page is well-formed XML too, so that a test can prove its escaping.
#include <cmath>

#include "report/html/chart.h"
#include "report/html/heat_map.h"
#include "report/html/maps.h"
#include "report/html/styles.h"
#include "report/writers.h"

namespace vramwalk {
namespace {

// A browser breaks a line at any hyphen, so each word of a command is a box of its own.
std::string code_of(std::string_view command) {
  const auto boxed = [](std::string_view word) { return "<span>" + escaped(word) + "</span>"; };
  return "<code>" + joined(transformed(split(command, ' '), boxed), " ") + "</code>";
}

std::string with_commands(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '`');
  if (parts.size() % 2 == 0) return escaped(text);
  std::string markup;
  for (size_t index = 0; index < parts.size(); ++index)
    markup += index % 2 == 0 ? escaped(parts[index]) : code_of(parts[index]);
  return markup;
}

std::string badge_of(Verdict verdict, std::string_view text) {
  return fmt::format(R"(<span class="badge {}">{}</span>)", name_of(verdict), escaped(text));
}

std::string bold_label(const std::string& label) { return label.empty() ? "" : "<b>" + escaped(label) + ":</b> "; }

// To the left for a loss; the grey stretch is the noise.
std::string bar_of(const Change& change) {
  const auto length = [](double share) { return std::min(40.0, 200 * std::abs(share)); };
  return fmt::format(
      R"(<svg class="change" viewBox="0 0 80 12" aria-hidden="true"><rect class="noise" x="{:.1f}" width="{:.1f}" height="12"/>)"
      R"(<rect x="{:.1f}" y="3" width="{:.1f}" height="6"/><path class="axis" d="M40 0v12"/></svg>)",
      40 - length(change.noise), 2 * length(change.noise), change.share < 0 ? 40 - length(change.share) : 40,
      length(change.share));
}

std::string picture_in(const Cell& cell) {
  if (cell.change) return bar_of(*cell.change);
  if (cell.bar) {
    return fmt::format(
        R"(<svg class="share" viewBox="0 0 80 14" aria-hidden="true"><rect y="3" width="{:.1f}" height="8"/></svg>)",
        std::max(1.0, 80 * *cell.bar));
  }
  if (cell.sparkline.size() < 2) return "";
  std::string path;
  for (size_t index = 0; index < cell.sparkline.size(); ++index) {
    path += fmt::format("{}{:.1f} {:.1f}", index == 0 ? 'M' : 'L', 80 * ratio(index, cell.sparkline.size() - 1),
                        13 - (12 * cell.sparkline[index]));
  }
  return fmt::format(
      R"(<svg class="sparkline" viewBox="0 0 80 14" aria-hidden="true"><path class="line0" d="{}"/></svg>)", path);
}

std::string markup_of(const Heading& heading) {
  return fmt::format("<h2>{}{}</h2>\n", escaped(heading.text),
                     heading.verdict ? " " + badge_of(*heading.verdict, upper_case(name_of(*heading.verdict))) : "");
}

std::string markup_of(SectionEnd /*end*/) { return ""; }

std::string markup_of(const Sentence& sentence) {
  if (sentence.text.empty()) return "";
  const char* const style = sentence.style == Sentence::Style::faint ? R"( class="faint")" : "";
  return fmt::format(
      "<p{}>{}{}</p>\n", style, bold_label(sentence.label),
      sentence.style == Sentence::Style::verbatim ? escaped(sentence.text) : with_commands(sentence.text));
}

std::string markup_of(const AdviceBlock& advice) {
  return R"(<p class="advice">)" + bold_label("What to do") +
         joined(transformed(advice.steps, with_commands), "<br/>") + "</p>\n";
}

std::string markup_of(const CommandLine& command) {
  return "<p>" + bold_label(command.label) + code_of(command.text) + "</p>\n";
}

std::string markup_of(const Quote& quote) {
  return fmt::format("<p>{}</p><pre>{}</pre>\n", bold_label(quote.label),
                     joined(transformed(quote.lines, escaped), "\n"));
}

std::string markup_of(const FindingBlock& finding) {
  std::string markup = "<p>" + bold_label(finding.title) + with_commands(finding.text) + "</p>";
  for (const std::string& remark : finding.remarks) markup += R"(<p class="remark">)" + with_commands(remark) + "</p>";
  return fmt::format("<div class=\"finding {}\">{}</div>\n", name_of(finding.verdict), markup);
}

std::string markup_of(const TableRow& row, const char* tag) {
  std::string markup;
  for (const Cell& cell : row) {
    markup += fmt::format("<{0}>{1}{2}</{0}>", tag,
                          cell.verdict && !cell.text.empty() ? badge_of(*cell.verdict, cell.text) : escaped(cell.text),
                          picture_in(cell));
  }
  return row.empty() ? "" : "<tr>" + markup + "</tr>\n";
}

std::string markup_of(const Table& table) {
  if (table.rows.empty()) return "";
  std::string rows = markup_of(table.head, "th");
  for (const TableRow& row : table.rows) rows += markup_of(row, "td");
  return fmt::format("{}<div class=\"{}\"><table>\n{}</table></div>\n{}",
                     table.title.empty() ? "" : "<h3>" + escaped(table.title) + "</h3>",
                     table.head.empty() ? "facts" : "figures", rows,
                     markup_of(Sentence{table.legend, "", Sentence::Style::faint}));
}

std::string markup_of(const Map& map) { return html::draw(map); }
std::string markup_of(const Grid& grid) { return html::draw(grid); }
std::string markup_of(const HeatMap& map) { return html::draw(map); }
std::string markup_of(const Chart& chart) { return html::draw(chart); }

std::string markup_of_all(const Blocks& blocks) {
  std::string markup;
  for (const Block& block : blocks) markup += std::visit([](const auto& each) { return markup_of(each); }, block);
  return markup;
}

}  // namespace

std::string write_html(const Document& document) {
  std::string body = markup_of_all(document.blocks) + markup_of_all(document.closing);
  for (const Details& details : document.details)
    body += fmt::format("<details><summary>{}</summary>\n{}</details>\n", escaped(details.title),
                        markup_of_all(details.blocks));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta name="color-scheme" content="light dark"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
<title>{}: {}</title>
<style>
{}</style>
</head>
<body>
<h1>{} {}</h1>
{}<footer>{}</footer>
</body>
</html>
)",
                     escaped(document.label), escaped(document.headline), html::built_in_styles().front().text,
                     badge_of(document.verdict, document.label), escaped(document.headline), body,
                     escaped(document.origin));
}

}  // namespace vramwalk
