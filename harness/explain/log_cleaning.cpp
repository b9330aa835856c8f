#include "explain/log_cleaning.h"

#include <utf8.h>

#include <array>

#include "base/text.h"

namespace vramwalk {
namespace {

constexpr char kEscape = '\x1b';
constexpr size_t kNowhere = std::string_view::npos;

// Surrogates and what lies beyond them, which only emoji and the like need, are dropped.
void append_utf8(std::string& text, u64 code) {
  if (code < 0xd800) utf8::append(static_cast<char32_t>(code), text);
}

// Each of these reads one construct at the start of `text`, and returns its length; zero where it is not there.

size_t read_json_escape(std::string_view text, std::string& out) {
  if (text.size() < 2) return 0;
  if (text[1] == 'u' || text[1] == 'x') {
    const size_t digits = text[1] == 'u' ? 4 : 2;
    const auto code = text.size() < 2 + digits ? std::nullopt : whole_number(text.substr(2, digits), 16);
    if (code) append_utf8(out, *code);
    return code ? 2 + digits : 0;
  }
  constexpr std::string_view kLetters = "nrt\"'/\\";
  constexpr std::string_view kMeanings = "\n\n \"'/\\";
  const size_t which = kLetters.find(text[1]);
  if (which == kNowhere) return 0;
  out += kMeanings[which];
  return 2;
}

size_t read_entity(std::string_view text, std::string& out) {
  const size_t end = text.substr(0, 10).find(';');
  if (end == kNowhere || end < 3) return 0;
  const std::string_view name = text.substr(1, end - 1);
  constexpr auto kEntities = std::to_array<std::pair<std::string_view, char>>(
      {{"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}, {"apos", '\''}, {"nbsp", ' '}});
  const auto* const known = std::ranges::find(kEntities, name, &std::pair<std::string_view, char>::first);
  std::optional<u64> code;
  if (known != kEntities.end()) code = known->second;
  if (name[0] == '#') code = name[1] == 'x' ? whole_number(name.substr(2), 16) : whole_number(name.substr(1));
  if (code) append_utf8(out, *code);
  return code ? end + 1 : 0;
}

// Only tags by name: logs have angle brackets of their own, as in "<1455>".
size_t read_tag(std::string_view text, std::string& out) {
  const size_t start = text.starts_with("</") ? 2 : 1;
  const std::string_view name = text.substr(start, text.substr(start, 8).find_first_of(" />"));
  constexpr auto kInline =
      std::to_array<std::string_view>({"span", "code", "a", "b", "i", "em", "strong", "font", "mark", "wbr"});
  constexpr auto kBreaking = std::to_array<std::string_view>({"br", "p", "div", "pre", "li", "tr", "td"});
  const bool breaks = includes(kBreaking, name);
  if (!breaks && !includes(kInline, name)) return 0;
  const size_t end = text.substr(0, 400).find('>');
  if (end == kNowhere) return 0;
  if (breaks) out += '\n';
  // A link's text is the title of another page.
  const size_t link_end = name == "a" && start == 1 ? text.substr(0, 800).find("</a>") : kNowhere;
  return link_end != kNowhere && link_end > end ? link_end : end + 1;
}

size_t read_markup(std::string_view text, std::string& out) {
  // Syslog, cat -v and shells spell the escape character out.
  for (const std::string_view spelling : {"#033[", "^[[", "\\033[", "\\e["}) {
    if (!text.starts_with(spelling)) continue;
    out += kEscape;
    return spelling.size() - 1;
  }
  if (text[0] == '\\') return read_json_escape(text, out);
  if (text[0] == '&') return read_entity(text, out);
  return text[0] == '<' ? read_tag(text, out) : 0;
}

size_t colour_code_length(std::string_view text) {
  if (text.starts_with("\x1b(")) return std::min<size_t>(3, text.size());
  if (!text.starts_with("\x1b[")) return 1;
  return std::min(text.size() - 1, text.find_first_not_of("0123456789;:?", 2)) + 1;
}

constexpr auto kStartsMarkup = [] {
  std::array<bool, 256> table{};
  for (const char letter : std::string_view("\\&<#^\x1b\r\0", 8)) table[static_cast<unsigned char>(letter)] = true;
  return table;
}();

bool starts_markup(char letter) { return kStartsMarkup[static_cast<unsigned char>(letter)]; }

}  // namespace

bool needs_cleaning(std::string_view line) {
  bool found = false;
  for (const char letter : line) found |= starts_markup(letter);
  return found;
}

std::string clean_line(std::string_view line) {
  std::string text;
  text.reserve(line.size());
  while (!line.empty()) {
    const auto plain = static_cast<size_t>(std::ranges::find_if(line, starts_markup) - line.begin());
    text += line.substr(0, plain);
    line.remove_prefix(plain);
    if (line.empty()) break;
    const size_t length = read_markup(line, text);
    if (length == 0 && line[0] != '\0') text += line[0] == '\r' ? '\n' : line[0];
    line.remove_prefix(std::max<size_t>(length, 1));
  }

  // Last, since any of the escapes may have spelt one.
  std::string colourless;
  std::string_view rest = text;
  for (size_t at = rest.find(kEscape); at != kNowhere; at = rest.find(kEscape)) {
    colourless += rest.substr(0, at);
    rest.remove_prefix(at + colour_code_length(rest.substr(at)));
  }
  return rest.size() == text.size() ? text : colourless.append(rest);
}

}  // namespace vramwalk
