#include "report/layout.h"

#include <utf8.h>

#include "base/text.h"

namespace vramwalk {

std::string paragraph(std::string_view text, size_t indent, size_t hang, size_t columns) {
  std::string lines;
  std::string line(indent, ' ');
  bool is_empty = true;
  for (const std::string_view word : split(text, ' ')) {
    if (!is_empty && width_of(line) + width_of(word) >= columns) {
      lines += line + "\n";
      line.assign(indent + hang, ' ');
    } else if (!is_empty) {
      line += ' ';
    }
    line += word;
    is_empty = false;
  }
  return lines + line + "\n";
}

std::string table(const std::vector<std::vector<std::string>>& rows, size_t indent) {
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], width_of(row[column]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent, ' ');
    for (size_t column = 0; column < row.size(); ++column)
      line += row[column] + std::string(widths[column] + 2 - width_of(row[column]), ' ');
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

size_t width_of(std::string_view text) { return static_cast<size_t>(utf8::distance(text.begin(), text.end())); }

std::string_view cut_to_width(std::string_view text, size_t columns) {
  const auto* end = text.begin();
  utf8::advance(end, std::min(columns, width_of(text)), text.end());
  return {text.begin(), end};
}

std::string escaped(std::string_view text) {
  std::string safe = printable(text);
  for (const auto& [letter, entity] :
       {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}})
    safe = replaced(safe, letter, entity);
  return safe;
}

}  // namespace vramwalk
