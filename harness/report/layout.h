// Plain text in paragraphs and columns, and made safe for markup.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vramwalk {

inline constexpr size_t kTextColumns = 100;

// Broken between words. Later lines are indented like the first, and by `hang` more.
std::string paragraph(std::string_view text, size_t indent = 0, size_t hang = 0, size_t columns = kTextColumns);

// The first row is the head.
std::string table(const std::vector<std::vector<std::string>>& rows, size_t indent = 2);

// For text in which each character takes one column.
size_t width_of(std::string_view text);
std::string_view cut_to_width(std::string_view text, size_t columns);

// Printable, and safe as the text or a quoted attribute of HTML or XML.
std::string escaped(std::string_view text);

}  // namespace vramwalk
