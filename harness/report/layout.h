// Plain text in paragraphs and columns, and made safe for markup.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vramwalk {

// Broken between words. Later lines are indented like the first, and by `hang` more.
std::string paragraph(std::string_view text, size_t indent = 0, size_t hang = 0);

// The first row is the head.
std::string table(const std::vector<std::vector<std::string>>& rows, size_t indent = 2);

// Printable, and safe as the text or a quoted attribute of HTML or XML.
std::string escaped(std::string_view text);

}  // namespace vramwalk
