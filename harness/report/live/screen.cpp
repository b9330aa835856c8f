#include "report/live/screen.h"

#include <utility>

#include "report/layout.h"

namespace vramwalk {

// A line that wraps, or a frame that scrolls, would throw the next frame off.
os::TerminalSize Screen::room() const {
  const os::TerminalSize size = size_();
  return {subtract_or_zero(size.columns, 1), subtract_or_zero(size.lines, 1)};
}

void Screen::say(const std::string& line) {
  clear();
  report_dropped();
  if (dropped_lines_ > 0 || !writer_.add(is_terminal() ? paragraph(line, 0, 2, room().columns) : line + "\n"))
    ++dropped_lines_;
}

void Screen::report_dropped() {
  if (dropped_lines_ > 0 &&
      writer_.add(fmt::format("vramwalk: left out {} that nothing read in time\n", counted(dropped_lines_, "line"))))
    dropped_lines_ = 0;
}

void Screen::draw(const std::vector<Line>& frame) {
  if (writer_.is_busy()) return;
  const os::TerminalSize limit = room();
  const size_t lines = std::min(frame.size(), limit.lines);
  std::string text;
  for (size_t index = 0; index < lines; ++index) {
    std::string line(cut_to_width(frame[index].text, limit.columns));
    if (frame[index].style == Line::Style::faint) line = palette_.faint(line);
    if (frame[index].style == Line::Style::alarm) line = palette_.as(Verdict::fail, line);
    text += line + "\x1b[K\n";
  }
  if (text == drawn_) return;
  writer_.add((drawn_lines_ == 0 ? "" : fmt::format("\r\x1b[{}A", drawn_lines_)) + text + "\x1b[J");
  drawn_ = text;
  drawn_lines_ = lines;
}

void Screen::clear() {
  if (drawn_lines_ > 0) writer_.add(fmt::format("\r\x1b[{}A\x1b[J", std::exchange(drawn_lines_, 0)));
  drawn_.clear();
}

void Screen::drain(double seconds) {
  writer_.drain(seconds);
  report_dropped();
  writer_.drain(seconds);
}

}  // namespace vramwalk
