#include "report/memory_picture.h"

#include <array>
#include <set>

#include "core/text.h"

namespace vramwalk {
namespace {

constexpr u64 kColumns = 64;

struct Look {
  char symbol;
  const char* meaning;
  Verdict colour;
};

constexpr std::array kLooks{
    Look{'.', "not tested", Verdict::incomplete},
    Look{'=', "right", Verdict::pass},
    Look{'~', "slow by design", Verdict::pass},
    Look{'S', "slow", Verdict::degraded},
    Look{'X', "wrong", Verdict::fail},
    Look{'!', "fault or hang", Verdict::fail},
};

Mark worst_mark(const DeviceResult& device, Range column) {
  const bool tested = any_overlaps(device.tested, column);
  Mark mark = tested ? Mark::right : Mark::untested;
  for (const Finding& finding : device.findings) {
    if (finding.range.overlaps(column)) mark = std::max(mark, mark_of(finding));
  }
  return mark;
}

std::string paint(Mark mark, size_t count, const Palette& palette) {
  const Look& look = kLooks[static_cast<size_t>(mark)];
  const std::string symbols(count, look.symbol);
  return mark == Mark::untested ? palette.faint(symbols) : palette.as(look.colour, symbols);
}

}  // namespace

MemoryPicture draw_memory(const DeviceResult& device, const Palette& palette) {
  const u64 memory = device.info.memory_bytes;
  std::vector<Mark> marks;
  for (u64 column = 0; column < kColumns; ++column) {
    marks.push_back(worst_mark(device, {memory * column / kColumns, memory * (column + 1) / kColumns}));
  }
  MemoryPicture picture;
  for (auto run = marks.begin(); run != marks.end();) {
    const auto next = std::find_if(run, marks.end(), [&](Mark mark) { return mark != *run; });
    picture.line += paint(*run, static_cast<size_t>(next - run), palette);
    run = next;
  }
  std::vector<std::string> meanings;
  for (const Mark mark : std::set<Mark, std::greater<>>(marks.begin(), marks.end())) {
    meanings.push_back(paint(mark, 1, palette) + " " + kLooks[static_cast<size_t>(mark)].meaning);
  }
  picture.legend = joined(meanings, "   ");
  return picture;
}

Mark mark_of(const Finding& finding) {
  if (finding.slowness) return finding.slowness->expected ? Mark::slow_by_design : Mark::slow;
  return finding.errors ? Mark::wrong : Mark::stopped;
}

const char* meaning_of(Mark mark) { return kLooks[static_cast<size_t>(mark)].meaning; }

}  // namespace vramwalk
