// A table of rates in which each cell is also marked as right, slow, wrong or faulted.
#pragma once

#include "report/map.h"

namespace vramwalk {

// The S of a map would read as a digit after a figure.
inline constexpr Mark kSlowCell{kSlow.rank, kSlow.meaning, '*', kSlow.colour, kSlow.style};

// One cell of a heat map.
struct HeatCell {
  Mark mark = kUntested;
  double value = 0;  // zero where there is none

  // "212", "28*", "FAULT".
  [[nodiscard]] std::string text() const;
};

// The cells of one table, row by row.
struct HeatPanel {
  std::string title;
  std::vector<std::vector<HeatCell>> rows{};
};

// Several panels stand side by side, with the same rows and columns. They then show only their marks.
struct HeatMap {
  std::string title;
  std::vector<std::string> row_names{};
  std::vector<std::string> column_names{};
  std::vector<HeatPanel> panels{};
  std::string legend{};
};

}  // namespace vramwalk
