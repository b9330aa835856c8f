#pragma once

#include <deque>

#include "model/event.h"

namespace vramwalk {

// What a card has done since its last row.
struct Row {
  double seconds = 0;  // into the run
  std::optional<double> gbps{};
  // The latest, with every reason for throttling since the last row. Beside errors stands the highest memory clock.
  Sensors sensors{};
  u64 new_errors = 0;
  u64 errors = 0;
  std::string trouble{};  // "FAULT", "HANG" or "no answer"

  [[nodiscard]] bool is_clean() const { return new_errors == 0 && trouble.empty(); }
};

// One card's trial as it goes, from the worker's events as they come.
class CardStatus {
 public:
  static constexpr size_t kMostRows = 12;

  CardStatus() = default;
  explicit CardStatus(TrialPlanned plan) : plan_(std::move(plan)) {}

  // Returns news that is worth a line of its own, if the event has any.
  std::optional<std::string> add(const Event& event, double now);
  void pause() { is_paused_ = true; }
  const Row& take_row(double now);

  [[nodiscard]] const TrialPlanned& plan() const { return plan_; }
  [[nodiscard]] std::string id() const { return plan_.job.device.id(); }
  [[nodiscard]] const Progress& progress() const { return progress_; }
  // The latest last.
  [[nodiscard]] const std::deque<Row>& rows() const { return rows_; }
  [[nodiscard]] bool has_begun() const { return has_begun_; }
  [[nodiscard]] bool is_testing() const { return has_begun_ && !has_ended_; }
  [[nodiscard]] bool has_unshown_trouble() const { return errors() > shown_errors_ || !trouble_.empty(); }
  // Errors have come since the last reading, and the next, which is about due, may show a new clock for them.
  [[nodiscard]] bool awaits_reading(double now) const;
  // "starting", "waiting" or "ended"; empty while it is testing.
  [[nodiscard]] std::string_view state() const;

 private:
  [[nodiscard]] u64 errors() const { return earlier_errors_ + progress_.errors + ecc_errors_; }
  void count_ecc_errors(const Health& health);
  [[nodiscard]] std::string describe_arena(const ArenaTaken& arena) const;
  std::optional<std::string> begin(const std::string& what, double now);
  std::optional<std::string> read(const Sensors& sensors, double now);

  TrialPlanned plan_;
  Progress progress_;
  double last_progress_ = 0;
  Health health_;
  std::optional<DeviceInfo> twin_;  // that has the memory
  Sensors sensors_;
  double last_reading_ = 0;
  Sensors peak_;  // since the last row
  std::optional<double> load_gbps_;
  std::string trouble_;
  std::deque<Row> rows_;
  double last_row_ = 0;
  double first_new_error_ = 0;
  u64 shown_bytes_ = 0;
  u64 shown_errors_ = 0;
  u64 earlier_errors_ = 0;  // of workers that have ended
  u64 ecc_errors_ = 0;
  bool has_begun_ = false;
  bool has_ended_ = false;
  bool is_paused_ = false;
  bool has_told_of_errors_ = false;
  bool has_told_of_clock_ = false;
};

}  // namespace vramwalk
