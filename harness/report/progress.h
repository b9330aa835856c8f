#pragma once

#include <functional>

#include "model/event.h"

namespace vramwalk {

// Shows a run as it goes: a bar for each device on a terminal, and plain lines anywhere else.
class ProgressView {
 public:
  struct Screen {
    std::function<void(std::string_view)> print;
    std::function<unsigned()> columns;  // none where it is not a terminal
  };

  ProgressView(Screen screen, size_t cards) : screen_(std::move(screen)), rows_(cards) {}

  void begin_trial(size_t card, const TrialPlanned& trial);
  // The card's next worker must wait.
  void pause(size_t card);

  void add(size_t device, const Event& event, double now);
  void tick(double now);

  // Takes the bars off the screen.
  void clear();

 private:
  struct Row {
    DeviceInfo info;
    std::string label{};
    std::optional<double> duration{};
    Progress progress{};
    bool began = false;
    double gbps = 0;
    double rate_since = 0;
    u64 moved_then = 0;
    bool has_errors = false;
    bool ended = false;
    bool is_paused = false;
  };

  void say(const Row& row, const std::string& news);
  static double share_done(const Row& row);
  static std::string status_of(const Row& row);

  Screen screen_;

  std::vector<Row> rows_;
  size_t drawn_lines_ = 0;
  double last_shown_ = 0;
};

}  // namespace vramwalk
