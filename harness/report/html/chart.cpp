#include "report/html/chart.h"

#include <cmath>
#include <limits>

#include "base/text.h"
#include "base/units.h"
#include "report/layout.h"

namespace vramwalk::html {
namespace {

// The drawing is as wide as a phone, so that its text is never scaled down.
constexpr double kWidth = 360;
constexpr double kHeight = 196;
constexpr double kLeft = 54;
constexpr double kRight = 340;
constexpr double kTop = 18;
constexpr double kBottom = 158;
constexpr size_t kLineStyles = 3;

// The values from one end of an axis to the other.
struct Axis {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }

  void widen_to(double least_span) {
    const double more = std::max(0.0, least_span - (high - low)) / 2;
    if (low != 0) low -= more;
    high = std::max(high, low + least_span);
  }

  // 1, 2 or 5 times a power of ten, for up to six ticks.
  [[nodiscard]] double step() const {
    const double power = std::pow(10, std::floor(std::log10((high - low) / 5)));
    for (const double factor : {1, 2, 5}) {
      if ((high - low) / (factor * power) <= 5.5) return factor * power;
    }
    return 10 * power;
  }

  [[nodiscard]] std::vector<double> ticks(double step) const {
    constexpr int kMost = 12;
    std::vector<double> values;
    const double first = std::ceil((low / step) - 1e-6);
    for (int index = 0; index < kMost && (first + index) * step <= high + (step * 1e-6); ++index)
      values.push_back(((first + index) * step) + 0.0);
    return values;
  }

  [[nodiscard]] double share_of(double value) const { return (value - low) / (high - low); }
};

std::string tick_text(double value) {
  if (value >= 1e9) return fmt::format("{:g}G", value / 1e9);
  if (value >= 1e6) return fmt::format("{:g}M", value / 1e6);
  return value >= 1e5 ? fmt::format("{:g}k", value / 1e3) : fmt::format("{:g}", value);
}

std::string size_text(double power) {
  const auto bytes = static_cast<u64>(std::exp2(std::clamp(power, 0.0, 60.0)));
  return bytes >= kGiB ? fmt::format("{} GiB", bytes / kGiB) : format_bytes(bytes);
}

std::string label(double x, double y, const char* anchor, const std::string& text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, escaped(text));
}

std::string error_mark(double x, double y) {
  return fmt::format(R"(<path class="error" d="M{:.1f} {:.1f}l8 8m0-8l-8 8"/>)", x - 4, y - 4);
}

class Plot {
 public:
  explicit Plot(const Chart& chart) : chart_(chart) {
    for (const Series& series : chart.series) {
      for (const Point& point : series.points) {
        x_.include(point.x - (chart.bar_width / 2));
        x_.include(point.x + (chart.bar_width / 2));
        y_.include(point.y);
      }
    }
    for (const Band& band : chart.bands) {
      x_.include(band.from);
      x_.include(band.to);
    }
    if (chart.x_end) {
      x_.include(0);
      x_.include(*chart.x_end);
    } else {
      x_.widen_to(std::max(1.0, 1.1 * (x_.high - x_.low)));
    }
    x_.widen_to(1e-3);
    if (chart.y_from_zero) y_.include(0);
    y_.widen_to(std::max({1e-3, 1.08 * (y_.high - y_.low), y_.high / 20}));
    // Bars count things.
    y_step_ = std::max(y_.step(), chart.bar_width > 0 || chart.doubles_y ? 1.0 : 0.0);
    y_ = {std::floor(y_.low / y_step_) * y_step_, std::ceil(y_.high / y_step_) * y_step_};
  }

  [[nodiscard]] std::string axes() const {
    std::string svg;
    for (const double y : y_.ticks(y_step_)) {
      svg += fmt::format(R"(<path class="rule" d="M{} {:.1f}H{}"/>)", kLeft, y_of(y), kRight);
      svg += label(kLeft - 5, y_of(y) + 4, "end", tick_text(chart_.doubles_y ? std::exp2(y) : y));
    }
    for (const double x : x_.ticks(chart_.doubles_x ? std::ceil((x_.high - x_.low) / 5) : x_.step())) {
      svg += fmt::format(R"(<path class="axis" d="M{:.1f} {}v4"/>)", x_of(x), kBottom);
      svg += label(x_of(x), kBottom + 17, "middle", chart_.doubles_x ? size_text(x) : tick_text(x));
    }
    svg += fmt::format(R"(<path class="axis" d="M{} {}H{}"/>)", kLeft, kBottom, kRight);
    return svg + label((kLeft + kRight) / 2, kBottom + 33, "middle", chart_.x_label) +
           fmt::format(R"x(<g transform="rotate(-90)">{}</g>)x",
                       label(-(kTop + kBottom) / 2, 11, "middle", chart_.y_label));
  }

  [[nodiscard]] std::string bands() const {
    std::string svg;
    double last_label = -kWidth;
    for (const Band& band : chart_.bands) {
      const double left = x_of(band.from);
      const double width = std::max(3.0, x_of(band.to) - left);
      svg += fmt::format(R"(<rect class="band{}" x="{:.1f}" y="{}" width="{:.1f}" height="{}"/>)",
                         band.is_good ? " good" : "", left, kTop, width, kBottom - kTop);
      if (left - last_label < 90) continue;
      last_label = left;
      svg += label(std::min(left + (width / 2), kWidth - 46), kTop - 5, "middle", band.label);
    }
    return svg;
  }

  [[nodiscard]] std::string level() const {
    if (!chart_.level) return "";
    const double y = y_of(chart_.level->y);
    return fmt::format(R"(<path class="level" d="M{} {:.1f}H{}"/>)", kLeft, y, kRight) +
           label(kLeft + 4, y - 5, "start", chart_.level->label);
  }

  [[nodiscard]] std::string bars(const Series& series) const {
    const double width = std::max(2.0, 0.8 * (x_of(chart_.bar_width) - x_of(0)));
    std::string svg;
    for (const Point& point : series.points) {
      const double height = std::max(2.0, kBottom - y_of(point.y));
      svg += fmt::format(R"(<rect class="bar" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)",
                         x_of(point.x) - (width / 2), kBottom - height, width, height);
    }
    return svg;
  }

  [[nodiscard]] std::string line(const Series& series, size_t index) const {
    constexpr double kLeastMarkGap = 6;
    constexpr size_t kManyDots = 16;
    std::string path;
    std::string marks;
    double last_mark = -kWidth;
    for (const Point& point : series.points) {
      const double x = x_of(point.x);
      const double y = y_of(point.y);
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() || point.follows_gap ? 'M' : 'L', x, y);
      if (point.has_errors && x - last_mark >= kLeastMarkGap) {
        marks += error_mark(last_mark = x, y);
      } else if (chart_.has_dots || series.points.size() == 1) {
        marks +=
            fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"/>)", x, y, series.points.size() > kManyDots ? 2 : 3);
      }
    }
    return fmt::format(R"(<path class="line{}" d="{}"/>)", index % kLineStyles, path) + marks;
  }

 private:
  [[nodiscard]] double x_of(double x) const { return std::lerp(kLeft, kRight, x_.share_of(x)); }
  [[nodiscard]] double y_of(double y) const { return std::lerp(kBottom, kTop, y_.share_of(y)); }

  const Chart& chart_;
  Axis x_;
  Axis y_;
  double y_step_ = 1;
};

std::string legend_of(const Chart& chart) {
  const auto entry = [](const std::string& svg, const std::string& name) {
    return fmt::format(R"(<span><svg viewBox="0 0 24 12">{}</svg>{}</span>)", svg, escaped(name));
  };
  std::string entries;
  bool has_errors = false;
  for (size_t index = 0; index < chart.series.size(); ++index) {
    const Series& series = chart.series[index];
    if (!series.name.empty())
      entries += entry(fmt::format(R"(<path class="line{}" d="M0 6h24"/>)", index % kLineStyles), series.name);
    has_errors = has_errors || includes(series.points, true, &Point::has_errors);
  }
  if (has_errors) entries += entry(error_mark(12, 6), "errors");
  return entries.empty() ? "" : R"(<div class="legend">)" + entries + "</div>";
}

}  // namespace

std::string draw(const Chart& chart) {
  if (std::ranges::all_of(chart.series, [](const Series& series) { return series.points.empty(); })) return "";
  const Plot plot(chart);
  std::string svg = plot.bands() + plot.axes() + plot.level();
  for (size_t index = 0; index < chart.series.size(); ++index)
    svg += chart.bar_width > 0 ? plot.bars(chart.series[index]) : plot.line(chart.series[index], index);
  return fmt::format(
      "<figure class=\"chart\"><figcaption>{0}</figcaption><svg viewBox=\"0 0 {1} {2}\" role=\"img\" "
      "aria-label=\"{0}\">{3}</svg>{4}</figure>\n",
      escaped(chart.title), kWidth, kHeight, svg, legend_of(chart));
}

}  // namespace vramwalk::html
