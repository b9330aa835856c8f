#pragma once

#include "model/result.h"

namespace vramwalk::html {

// A point of a line, in the units of the axes.
struct Point {
  double x = 0;
  double y = 0;
  bool follows_gap = false;  // so no line leads to it
};

// One line of a chart.
struct Series {
  std::string name;  // for the legend; empty where the title says it
  std::vector<Point> points{};
};

// Where something went wrong, with a word for it.
struct Band {
  double from = 0;
  double to = 0;
  std::string label;
};

// A chart to be drawn as SVG.
struct Chart {
  std::string title;
  std::string x_label;  // with its unit
  std::string y_label;
  std::vector<Series> series{};
  std::vector<Band> bands{};
  double x_end = 0;        // at least
  double bar_width = 0;    // along x; zero for lines
  bool doubles_x = false;  // x is the logarithm to base 2 of what the ticks say
};

// A figure whose y axis starts at zero. Empty where there is no point.
std::string draw(const Chart& chart);

// Every chart for which the trial has data.
std::string trial_charts(const TrialResult& device);

}  // namespace vramwalk::html
