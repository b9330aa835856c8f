#include "report/layout.h"

#include <utf8.h>

#include <cctype>
#include <set>

#include "base/text.h"

namespace vramwalk {
namespace {

// The length of the text's first word, or of a command that begins in that word and fits in `room`. A number stays
// with its unit.
size_t unbroken_length(std::string_view text, size_t room) {
  static const std::set<std::string_view> units{"B", "KiB", "MiB", "GiB", "TiB", "GB/s", "MHz", "°C", "W", "s", "ms"};
  const auto word_end = [&](size_t from) { return std::min(text.find(' ', from), text.size()); };
  const size_t word = word_end(0);
  if (word == 0 || word == text.size()) return word;
  if (text.front() == '`' && text.find('`', 1) != std::string_view::npos) {
    const size_t command = word_end(text.find('`', 1));
    if (width_of(text.substr(0, command)) <= room) return command;
  }
  const std::string_view next = text.substr(word + 1, word_end(word + 1) - word - 1);
  const bool has_unit = std::isdigit(static_cast<unsigned char>(text[word - 1])) != 0 &&
                        units.contains(next.substr(0, next.find_first_of(".,;:)")));
  return has_unit ? word_end(word + 1) : word;
}

}  // namespace

std::vector<std::string> wrapped(std::string_view text, size_t columns, size_t hang) {
  const size_t later_columns = subtract_or_zero(columns, hang);
  std::vector<std::string> lines(1);
  size_t width = 0;
  for (size_t at = 0; at < text.size();) {
    const std::string_view word = text.substr(at, unbroken_length(text.substr(at), later_columns));
    if (at > 0 && width + 1 + width_of(word) > (lines.size() == 1 ? columns : later_columns)) {
      lines.emplace_back();
      width = 0;
    } else if (at > 0) {
      lines.back() += ' ';
      ++width;
    }
    lines.back() += word;
    width += width_of(word);
    at += word.size() + 1;
  }
  return lines;
}

std::string paragraph(std::string_view text, size_t indent, size_t hang, size_t columns) {
  return std::string(indent, ' ') +
         joined(wrapped(text, subtract_or_zero(columns, indent), hang), "\n" + std::string(indent + hang, ' ')) + "\n";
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
