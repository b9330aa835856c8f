// A chart of a report. Only a page draws it, so whatever it proves must also be said in words.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace vramwalk {

// A point of a line, in the units of the axes.
struct Point {
  double x = 0;
  double y = 0;
  bool follows_gap = false;  // so no line leads to it
  bool has_errors = false;   // so it is marked
};

// One line of a chart.
struct Series {
  std::string name;  // for the legend; empty where the title says it
  std::vector<Point> points{};
};

// A stretch of the x axis, with a word for it.
struct Band {
  double from = 0;
  double to = 0;
  std::string label;
  bool is_good = false;
};

// A value of the y axis, with a word for it.
struct Level {
  double y = 0;
  std::string label;
};

// A chart without points is left out.
struct Chart {
  std::string title;
  std::string x_label;  // with its unit
  std::string y_label;
  std::vector<Series> series{};
  std::vector<Band> bands{};
  std::optional<Level> level{};
  std::optional<double> x_end{};  // where given, the x axis reaches from zero to at least this
  bool y_from_zero = true;
  double bar_width = 0;   // along x; zero for lines
  bool has_dots = false;  // each point is a measurement of its own
  // The value is the logarithm to base 2 of what the ticks say, which for x is a number of bytes.
  bool doubles_x = false;
  bool doubles_y = false;
};

}  // namespace vramwalk
