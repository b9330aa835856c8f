// Plain text in paragraphs and columns, and made safe for markup.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vramwalk {

// The width of text that goes to a pipe or a file.
inline constexpr size_t kTextColumns = 80;

// Broken between words, and not within a command between backticks that fits on a line. Lines after the first are
// shorter by `hang`.
std::vector<std::string> wrapped(std::string_view text, size_t columns, size_t hang = 0);

// Those lines as one text. Later lines are indented like the first, and by `hang` more.
std::string paragraph(std::string_view text, size_t indent, size_t hang, size_t columns);

// For text in which each character takes one column.
size_t width_of(std::string_view text);
std::string_view cut_to_width(std::string_view text, size_t columns);

// Printable, and safe as the text or a quoted attribute of HTML or XML.
std::string escaped(std::string_view text);

}  // namespace vramwalk
