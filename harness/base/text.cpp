#include "base/text.h"

#include <utf8.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <charconv>
#include <memory>
#include <numeric>
#include <utility>

namespace vramwalk {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)});
      diagonal = std::exchange(row[i], best);
    }
  }
  return row.back();
}

// The length of the printable UTF-8 character that starts `text`, or 0.
size_t printable_length(std::string_view text) {
  const std::string_view valid = text.substr(0, utf8::find_invalid(text.substr(0, 4)));
  if (valid.empty()) return 0;
  const char* end = valid.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): a whole character follows
  const char32_t code = utf8::unchecked::next(end);
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  // XML forbids these two.
  return is_control || code == 0xfffe || code == 0xffff ? 0 : static_cast<size_t>(end - valid.data());
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

std::string lower_case(std::string_view text) { return boost::to_lower_copy(std::string(text)); }
std::string upper_case(std::string_view text) { return boost::to_upper_copy(std::string(text)); }

std::string capitalized(std::string_view text) {
  return text.empty() ? "" : upper_case(text.substr(0, 1)).append(text.substr(1));
}

std::string replaced(std::string_view text, std::string_view part, std::string_view replacement) {
  return boost::replace_all_copy(std::string(text), part, replacement);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string listed(std::vector<std::string> parts) {
  if (parts.size() < 2) return joined(parts);
  const std::string last = parts.back();
  parts.pop_back();
  return joined(parts) + " and " + last;
}

std::optional<u64> whole_number(std::string_view text, int base) {
  u64 value = 0;
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    if (text[0] == '\t') {
      safe += ' ';
    } else if (length == 0) {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else {
      safe += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return safe;
}

std::string with_controls_escaped(std::string_view document) {
  std::string safe;
  safe.reserve(document.size());
  for (const char letter : document) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_c1_control = byte >= 0x80 && byte < 0xa0 && safe.ends_with('\xc2');
    if (is_c1_control) safe.pop_back();
    if (is_c1_control || byte == 0x7f) {
      safe += fmt::format("\\u{:04x}", byte);
    } else {
      safe += letter;
    }
  }
  return safe;
}

std::string counted(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string suggestion(std::string_view word, const std::vector<std::string>& choices) {
  const std::string lower = lower_case(word);
  const auto distance = [&](const std::string& choice) { return edit_distance(lower, choice); };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (nearest != choices.end() && distance(*nearest) <= std::min<size_t>(2, (nearest->size() + 1) / 2))
    return fmt::format("did you mean '{}'?", *nearest);
  return choices.empty() ? "there are none" : "the choices are " + joined(choices);
}

}  // namespace vramwalk
