#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/range.h"

namespace vramwalk {

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::string capitalized(std::string_view text);
std::string replaced(std::string_view text, std::string_view part, std::string_view replacement);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");
// "a, b and c".
std::string listed(std::vector<std::string> parts);

// The whole of `text` as a number, or nothing.
std::optional<u64> whole_number(std::string_view text, int base = 10);

// One line that is safe for a terminal: a tab becomes a blank, and other controls and invalid UTF-8 become \xNN.
std::string printable(std::string_view text);

// JSON and TOML allow DEL and the C1 controls as they are, but a terminal obeys them. These become \u00NN.
std::string with_controls_escaped(std::string_view document);

// UTC, as in 2026-01-31T12:00:00Z.
std::string current_time();
// The year 3000, beyond which Windows formats none.
inline constexpr i64 kLatestTime = 32'503'680'000;
std::string format_time(i64 seconds_since_1970);
// Of such a text, which may end in an offset such as +01:00 in place of the Z.
std::optional<i64> parse_time(const std::string& text);

// "1,234,567".
std::string with_separators(u64 number);

// "1 range", "2 ranges".
std::string counted(u64 count, std::string_view noun);

// "did you mean 'x'?" where one choice is close to `word`, else a list of the choices.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices);

}  // namespace vramwalk
