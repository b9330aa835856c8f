#include "base/log_prefix.h"

#include "base/lists.h"

namespace vramwalk {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

size_t word_length(std::string_view text) { return static_cast<size_t>(std::ranges::find(text, ' ') - text.begin()); }

// '0' in `shape` stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  const auto fits = [](char letter, char wanted) { return wanted == '0' ? is_digit(letter) : letter == wanted; };
  return std::ranges::equal(text.substr(0, shape.size()), shape, fits);
}

// "[  12.345678]", "[Sat Jan  7 14:25:56 2023]", "[rank0]:", "(Worker pid=7)"; but not "[702]" or a list of targets.
size_t bracket_length(std::string_view text) {
  const size_t end = text.substr(0, 48).find(text[0] == '[' ? ']' : ')');
  if (end == std::string_view::npos) return 0;
  const size_t length = text.substr(end).starts_with("]:") ? end + 2 : end + 1;
  const std::string_view inside = text.substr(1, end - 1);
  const auto has = [&](std::string_view part) { return inside.find(part) != std::string_view::npos; };
  // The kernel's time stamp is by far the most common.
  const auto is_of_uptime = [](char letter) { return is_digit(letter) || letter == '.' || letter == ' '; };
  if (text[0] == '[' && std::ranges::all_of(inside, is_of_uptime) && includes(inside, '.')) return length;
  const bool is_label = std::ranges::any_of(inside, is_digit) && !std::ranges::all_of(inside, is_digit) &&
                        !has("gfx") && !has("sm_") && !has("0x");
  if (text[0] == '[' ? !is_label : !has(" pid=")) return 0;
  return length;
}

// As in 2026-01-31T12:00:00.123+01:00. Any mark may follow it, not only a blank.
size_t time_stamp_length(std::string_view text) {
  const auto at = [&](size_t index) { return index < text.size() ? text[index] : ' '; };
  const auto joins_digits = [](char mark) {
    return (mark >= '+' && mark <= '/') || mark == ':' || mark == 'T' || mark == '_';
  };
  size_t length = 0;
  while (is_digit(at(length)) || (joins_digits(at(length)) && is_digit(at(length + 1)))) ++length;
  if (at(length) == 'Z' && at(length + 1) != 'E') ++length;
  return length + (at(length) == ':' || at(length) == ',' || at(length) == ';' ? 1 : 0);
}

size_t one_prefix_length(std::string_view text) {
  if (text[0] == ' ' || text[0] == '\t' || text[0] == '>' || text[0] == '|') return 1;
  if (text[0] == '[' || text[0] == '(') return bracket_length(text);
  if (is_digit(text[0]) &&
      (has_shape(text, "0000-00-00") || has_shape(text, "0000/00/00") || has_shape(text, "00:00:00")))
    return time_stamp_length(text);
  const size_t word = word_length(text.substr(0, 48));
  if (word == 3 && (has_shape(text.substr(3), " 00 00:00:00 ") || has_shape(text.substr(3), "  0 00:00:00 ")))
    return 16;

  // Docker's "web-1  | ", and syslog's "host kernel: " and "host name[12]: ".
  const auto is_process = [](std::string_view name) { return name == "kernel:" || name.ends_with("]:"); };
  if (is_process(text.substr(0, word))) return word;
  const size_t next = text.find_first_not_of(' ', word);
  if (next == std::string_view::npos || next == word) return 0;
  const std::string_view second = text.substr(next, word_length(text.substr(next, 48)));
  return second == "|" || is_process(second) ? next + second.size() : 0;
}

}  // namespace

size_t prefix_length(std::string_view line) {
  size_t length = 0;
  for (size_t more = 1; more > 0 && length < line.size(); length += more) more = one_prefix_length(line.substr(length));
  return length;
}

}  // namespace vramwalk
