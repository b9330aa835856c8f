#pragma once

#include "base/background_writer.h"
#include "os/console.h"
#include "report/palette.h"

namespace vramwalk {

// One line of a frame.
struct Line {
  enum class Style : std::uint8_t { plain, faint, alarm };

  std::string text;
  Style style = Style::plain;
};

// Where a run is shown as it goes. No call waits for the reader, except `drain`.
class Screen {
 public:
  struct Output {
    std::function<bool(std::string_view)> write;
    std::function<os::TerminalSize()> size{};  // none where it is not a terminal
    Palette palette{false};
  };

  explicit Screen(const Output& output) : writer_(output.write), size_(output.size), palette_(output.palette) {}

  [[nodiscard]] bool is_terminal() const { return size_ != nullptr; }
  // The room for a frame on a terminal.
  [[nodiscard]] os::TerminalSize room() const;
  [[nodiscard]] bool is_closed() const { return writer_.has_failed(); }

  // A line that stays.
  void say(const std::string& line);
  // Replaces the last frame. What does not fit is cut off.
  void draw(const std::vector<Line>& frame);
  void clear();
  void drain(double seconds);

 private:
  void report_dropped();

  BackgroundWriter writer_;
  std::function<os::TerminalSize()> size_;
  Palette palette_;
  std::string drawn_;
  size_t drawn_lines_ = 0;
  u64 dropped_lines_ = 0;
};

}  // namespace vramwalk
