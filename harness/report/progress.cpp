#include "report/progress.h"

#include <cmath>
#include <utility>

#include "base/text.h"

namespace vramwalk {
namespace {

constexpr double kRedrawSeconds = 0.1;
constexpr double kPlainLineSeconds = 30;
constexpr double kRateSeconds = 0.5;
constexpr size_t kBarColumns = 20;

}  // namespace

void ProgressView::begin_trial(size_t card, const TrialPlanned& trial) {
  rows_[card] = {trial.job.device, describe(trial), trial.duration};
}

void ProgressView::add(size_t device, const Event& event, double now) {
  Row& row = rows_[device];
  if (const auto* progress = std::get_if<Progress>(&event)) {
    row.progress = *progress;
    if (now - row.rate_since < kRateSeconds || progress->moved_bytes == row.moved_then) return;
    row.gbps = gbps_of(progress->moved_bytes - row.moved_then, now - row.rate_since);
    row.rate_since = now;
    row.moved_then = progress->moved_bytes;
  } else if (const auto* arena = std::get_if<ArenaTaken>(&event)) {
    row.rate_since = now;
    if (row.began) return;
    row.began = true;
    say(row, fmt::format("testing {} of {} on {}, suite {}", format_bytes(arena->range.size()),
                         format_bytes(row.info.memory_bytes), row.info.name, row.label));
  } else if (std::holds_alternative<TestStarted>(event)) {
    if (!std::exchange(row.began, true)) say(row, fmt::format("testing {}, suite {}", row.info.name, row.label));
  } else if (const auto* found = std::get_if<ErrorsFound>(&event)) {
    if (!found->ranges.empty() && !std::exchange(row.has_errors, true))
      say(row, "wrong data: " + format_range(found->ranges.front().range));
  } else if (std::holds_alternative<WorkerRestarted>(event)) {
    row.ended = row.is_paused = false;
    row.moved_then = 0;
    say(row, "the GPU faulted; restarting in a new process to locate the fault and finish the tests");
  } else if (const auto* finished = std::get_if<TestFinished>(&event); finished != nullptr && !screen_.columns) {
    if (row.progress.round == 1) say(row, fmt::format("{} took {}", finished->test, format_seconds(finished->seconds)));
  }
  row.ended = row.ended || std::holds_alternative<WorkerEnded>(event);
}

void ProgressView::pause(size_t card) {
  rows_[card].is_paused = true;
  say(rows_[card], "waiting for up to a minute, since Windows stops the machine if GPUs fault too often");
}

void ProgressView::say(const Row& row, const std::string& news) {
  clear();
  screen_.print(fmt::format("{}: {}\n", row.info.id(), printable(news)));
}

double ProgressView::share_done(const Row& row) {
  if (!row.began) return 0;
  const double of_time = row.duration ? row.progress.seconds / *row.duration : 1;
  // Past its duration a run is finishing its first round.
  return of_time < 1 ? of_time : row.progress.done;
}

std::string ProgressView::status_of(const Row& row) {
  if (row.ended) return row.is_paused ? "waiting" : "ended";
  if (!row.began) return "starting";
  const double done = share_done(row);
  std::string status = fmt::format("{:3.0f}%", std::floor(done * 100));
  if (row.gbps > 0) status += "  " + format_gbps(row.gbps);
  if (done > 0 && done < 1 && row.gbps > 0)
    status += fmt::format("  {} left", format_seconds(std::ceil(row.progress.seconds * (1 - done) / done)));
  return status +
         printable(fmt::format("{}  {} {}", row.has_errors ? "  ERRORS" : "", row.progress.test, row.progress.step));
}

void ProgressView::tick(double now) {
  if (now - last_shown_ < (screen_.columns ? kRedrawSeconds : kPlainLineSeconds)) return;
  last_shown_ = now;
  if (!screen_.columns) {
    for (const Row& row : rows_) {
      if (!row.ended) say(row, std::string(trimmed(status_of(row))));
    }
    return;
  }
  std::string frame = drawn_lines_ == 0 ? "" : fmt::format("\r\x1b[{}A", drawn_lines_);
  for (const Row& row : rows_) {
    const auto filled = static_cast<size_t>(share_done(row) * kBarColumns);
    const std::string line =
        fmt::format("{:<6} [{:-<{}}] {}", row.info.id(), std::string(filled, '#'), kBarColumns, status_of(row));
    // A line that wrapped would throw the next frame off.
    frame += line.substr(0, screen_.columns() - 1) + "\x1b[K\n";
  }
  screen_.print(frame);
  drawn_lines_ = rows_.size();
}

void ProgressView::clear() {
  if (drawn_lines_ > 0) screen_.print(fmt::format("\r\x1b[{}A\x1b[J", std::exchange(drawn_lines_, 0)));
}

}  // namespace vramwalk
