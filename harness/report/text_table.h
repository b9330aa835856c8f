#pragma once

#include "report/document.h"
#include "report/palette.h"

namespace vramwalk {

// The head and the rows in columns. Where they are too wide for the palette, the widest cells take several lines.
std::string table_lines(const Table& table, size_t indent, const Palette& palette);

}  // namespace vramwalk
