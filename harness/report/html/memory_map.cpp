#include "report/html/memory_map.h"

#include <fmt/core.h>

#include <array>
#include <set>

#include "report/markup.h"
#include "report/memory_picture.h"

namespace vramwalk::html {
namespace {

struct Texture {
  const char* ground;
  const char* ink;
  const char* path;
};

// In the order of Mark.
constexpr auto kTextures = std::to_array<Texture>({{"#f2f4f6", "#9aa3ad", "M3 4h2"},
                                                   {"#7cc79b", "#7cc79b", ""},
                                                   {"#cfe8d8", "#1b7f4b", "M0 4h8"},
                                                   {"#f6c65b", "#7a4e00", "M-1 9L9-1"},
                                                   {"#c1272d", "#fff", "M-1 9L9-1M-1-1L9 9"},
                                                   {"#1b1f24", "#fff", "M4 0v8"}});

constexpr double kMapWidth = 1000;

std::string patch(Mark mark, double x, double y, double width, double height) {
  return fmt::format(R"x(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="url(#mark{})"/>)x", x, y, width,
                     height, static_cast<int>(mark));
}

// However small a finding is, it is drawn `least` wide, and the worst on top.
std::string patches(const DeviceResult& device, double width, double height, double least, std::set<Mark>& used) {
  std::multimap<Mark, Range> marked;
  for (const Range& range : device.tested) marked.emplace(Mark::right, range);
  for (const Finding& finding : device.findings) {
    if (!finding.range.empty()) marked.emplace(mark_of(finding), finding.range);
  }
  std::string svg = patch(Mark::untested, 0, 0, width, height);
  if (device.tested_bytes() < device.info.memory_bytes) used.insert(Mark::untested);
  for (const auto& [mark, range] : marked) {
    const double drawn = std::max(least, width * ratio(range.size(), device.info.memory_bytes));
    svg += patch(mark, std::min(width - drawn, width * ratio(range.begin, device.info.memory_bytes)), 0, drawn, height);
    used.insert(mark);
  }
  return svg + fmt::format(R"(<rect width="{}" height="{}" fill="none" stroke="#58616b"/>)", width, height);
}

}  // namespace

std::string map_patterns() {
  std::string svg = R"(<svg class="patterns" aria-hidden="true"><defs>)";
  for (size_t mark = 0; mark < kTextures.size(); ++mark) {
    svg += fmt::format(
        R"(<pattern id="mark{}" width="8" height="8" patternUnits="userSpaceOnUse"><rect width="8" height="8" fill="{}"/><path d="{}" stroke="{}"/></pattern>)",
        mark, kTextures[mark].ground, kTextures[mark].path, kTextures[mark].ink);
  }
  return svg + "</defs></svg>\n";
}

std::string small_map(const DeviceResult& device) {
  std::set<Mark> used;
  return R"(<svg viewBox="0 0 220 16" role="img" aria-label="Memory map">)" + patches(device, 220, 16, 5, used) +
         "</svg>";
}

std::string memory_map(const DeviceResult& device) {
  std::set<Mark> used;
  std::string svg = patches(device, kMapWidth, 40, 8, used);
  constexpr u64 kTicks = 8;
  for (u64 tick = 0; tick <= kTicks; ++tick) {
    const char* const anchor = tick == kTicks ? "end" : "middle";
    svg += fmt::format(R"(<path d="M{0} 40v5" stroke="#58616b"/><text x="{0}" y="58" text-anchor="{1}">{2}</text>)",
                       kMapWidth * ratio(tick, kTicks), tick == 0 ? "start" : anchor,
                       tick == 0 ? "0" : format_bytes(device.info.memory_bytes * tick / kTicks));
  }
  std::string legend;
  for (const Mark mark : used)
    legend += R"(<svg viewBox="0 0 22 12">)" + patch(mark, 0, 0, 22, 12) + "</svg>" + meaning_of(mark);
  return fmt::format(
      "<figure><svg viewBox=\"-1 -1 1002 64\" role=\"img\" aria-label=\"Memory map\">{}</svg><div "
      "class=\"legend\">{}</div></figure>\n",
      svg, legend);
}

}  // namespace vramwalk::html
