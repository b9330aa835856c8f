#include "report/html/chart.h"

#include <array>
#include <cmath>

#include "report/html/parts.h"
#include "report/layout.h"

namespace vramwalk::html {
namespace {

constexpr double kLeft = 62;
constexpr double kRight = 464;
constexpr double kTop = 20;
constexpr double kBottom = 170;

// 1, 2 or 5 times a power of ten, for about five ticks.
double tick_step(double span) {
  const double power = std::pow(10, std::floor(std::log10(span / 5)));
  for (const double factor : {1, 2, 5}) {
    if (span / (factor * power) <= 6) return factor * power;
  }
  return 10 * power;
}

std::string tick_text(double value) {
  if (value >= 1e9) return fmt::format("{:g}G", value / 1e9);
  if (value >= 1e6) return fmt::format("{:g}M", value / 1e6);
  return value >= 1e5 ? fmt::format("{:g}k", value / 1e3) : fmt::format("{:g}", value);
}

class Plot {
 public:
  explicit Plot(const Chart& chart)
      : chart_(chart), x_begin_(-chart.bar_width / 2), x_end_(std::max(chart.x_end, 1e-3)) {
    for (const Series& series : chart.series) {
      for (const Point& point : series.points) {
        x_begin_ = std::min(x_begin_, point.x);
        x_end_ = std::max(x_end_, point.x + (chart.bar_width / 2));
        y_end_ = std::max(y_end_, point.y);
      }
    }
    // Bars count things.
    y_step_ = std::max(tick_step(y_end_), chart.bar_width > 0 ? 1.0 : 0.0);
    y_end_ = std::ceil(y_end_ * 1.04 / y_step_) * y_step_;
  }

  [[nodiscard]] std::string axes() const {
    std::string svg;
    for (int tick = 0; tick * y_step_ <= y_end_ * 1.001; ++tick) {
      svg += fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="#e3e6ea"/>)", kLeft, y_of(tick * y_step_), kRight);
      svg += label(kLeft - 6, y_of(tick * y_step_) + 4, "end", tick_text(tick * y_step_));
    }
    const double x_step = chart_.doubles_x ? std::ceil(x_end_ / 6) : tick_step(x_end_);
    for (int tick = 0; tick * x_step <= x_end_; ++tick) {
      svg += fmt::format(R"(<path d="M{:.1f} {}v4" stroke="#58616b"/>)", x_of(tick * x_step), kBottom);
      svg += label(x_of(tick * x_step), kBottom + 17, "middle",
                   tick_text(chart_.doubles_x ? std::exp2(tick * x_step) : tick * x_step));
    }
    svg += fmt::format(R"(<path d="M{} {}H{}" stroke="#58616b"/>)", kLeft, kBottom, kRight);
    return svg + label((kLeft + kRight) / 2, kBottom + 34, "middle", chart_.x_label) +
           fmt::format(R"x(<g transform="rotate(-90)">{}</g>)x",
                       label(-(kTop + kBottom) / 2, 13, "middle", chart_.y_label));
  }

  [[nodiscard]] std::string bands() const {
    std::string svg;
    double last_label = -1e9;
    for (const Band& band : chart_.bands) {
      const double left = x_of(band.from);
      const double width = std::max(3.0, x_of(band.to) - left);
      svg += fmt::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="#f6dfae"/>)", left, kTop, width,
                         kBottom - kTop);
      if (left - last_label < 90) continue;
      last_label = left;
      svg += label(std::min(left + (width / 2), kRight - 30), kTop - 5, "middle", band.label);
    }
    return svg;
  }

  [[nodiscard]] std::string marks(size_t index) const {
    const Series& series = chart_.series[index];
    std::string svg;
    if (chart_.bar_width > 0) {
      const double width = std::max(2.0, 0.8 * (x_of(chart_.bar_width) - x_of(0)));
      for (const Point& point : series.points) {
        const double height = std::max(2.0, kBottom - y_of(point.y));
        svg += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="#c1272d"/>)",
                           x_of(point.x) - (width / 2), kBottom - height, width, height);
      }
      return svg;
    }
    constexpr auto kStrokes = std::to_array<std::pair<const char*, const char*>>(
        {{"#1f5fa8", "none"}, {"#b3541e", "7 3"}, {"#4d4d4d", "2 3"}});
    const auto [colour, dashes] = kStrokes[index % kStrokes.size()];
    const std::string stroke =
        fmt::format(R"(fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{}")", colour, dashes);
    std::string points;
    for (const Point& point : series.points) {
      points +=
          fmt::format("{}{:.1f} {:.1f}", points.empty() || point.follows_gap ? 'M' : 'L', x_of(point.x), y_of(point.y));
      if (series.points.size() == 1 || chart_.doubles_x)
        svg +=
            fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5" fill="{}"/>)", x_of(point.x), y_of(point.y), colour);
    }
    svg += fmt::format(R"(<path d="{}" stroke-linejoin="round" {}/>)", points, stroke);
    if (series.name.empty()) return svg;
    const double left = kLeft + (110 * static_cast<double>(index));
    return svg + fmt::format(R"(<path d="M{} 9h24" {}/>)", left, stroke) + label(left + 29, 13, "start", series.name);
  }

 private:
  static std::string label(double x, double y, const char* anchor, const std::string& text) {
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, escaped(text));
  }

  [[nodiscard]] double x_of(double x) const { return std::lerp(kLeft, kRight, (x - x_begin_) / (x_end_ - x_begin_)); }
  [[nodiscard]] double y_of(double y) const { return std::lerp(kBottom, kTop, y / y_end_); }

  const Chart& chart_;
  double x_begin_;
  double x_end_;
  double y_end_ = 1e-3;
  double y_step_;
};

}  // namespace

std::string draw(const Chart& chart) {
  if (std::ranges::all_of(chart.series, [](const Series& series) { return series.points.empty(); })) return "";
  const Plot plot(chart);
  std::string svg = plot.bands() + plot.axes();
  for (size_t index = 0; index < chart.series.size(); ++index) svg += plot.marks(index);
  return fmt::format("<figure>{}<svg viewBox=\"0 0 480 210\" role=\"img\" aria-label=\"{}\">{}</svg></figure>\n",
                     element("figcaption", chart.title), escaped(chart.title), svg);
}

}  // namespace vramwalk::html
