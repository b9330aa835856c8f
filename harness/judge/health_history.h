#pragma once

#include <set>

#include "model/events/telemetry.h"
#include "model/result.h"

namespace vramwalk {

// What a card's counters and its driver said during a trial.
class HealthHistory {
 public:
  explicit HealthHistory(Platform platform) : platform_(platform) {}

  void add(const HealthRead& read, Moment now);
  void add(const DriverReported& report, Moment now);
  // A new worker has started.
  void reopen() { is_closed_ = false; }

  // The counters were read before the tests, and not yet after them.
  [[nodiscard]] bool lacks_last_reading() const { return was_read_ && !is_closed_; }
  [[nodiscard]] std::optional<u64> log_position() const { return log_position_; }
  [[nodiscard]] bool has_failed() const;
  // These two leave out what was there before the run.
  [[nodiscard]] u64 new_ecc_error_count() const;
  [[nodiscard]] u64 new_hardware_errors() const;
  // The driver has logged trouble of the hardware, or has named this program.
  [[nodiscard]] bool blames_us_or_card() const;
  // The driver has logged that work on the card outlasted its time limit.
  [[nodiscard]] bool saw_timeout() const;

  void report_to(TrialResult& result) const;

 private:
  void follow_falls(const Counters& read, Counters& counts);
  [[nodiscard]] u64 rise_of(const char* counter) const;
  [[nodiscard]] Finding counter_finding(FindingKind kind, const char* counter, const std::string& message) const;
  [[nodiscard]] std::optional<Finding> new_ecc_errors(FindingKind kind, const char* counter, const char* for_life,
                                                      const char* verb) const;
  [[nodiscard]] bool rises_fast(const char* counter) const;
  [[nodiscard]] std::optional<Finding> c2c_errors() const;
  [[nodiscard]] std::optional<Finding> link_errors() const;
  [[nodiscard]] std::optional<Finding> peer_link_errors() const;
  [[nodiscard]] std::optional<Finding> fabric_trouble() const;
  [[nodiscard]] std::vector<Finding> memory_findings() const;
  [[nodiscard]] std::vector<Finding> findings() const;

  Platform platform_;
  Health latest_;
  Counters before_;
  Counters last_read_;
  std::set<std::string> vanished_;  // counters that the last reading lacks
  std::set<std::string> fallen_;
  std::map<std::string, Moment> first_rises_;
  std::map<std::string, std::optional<Moment>> alarms_;  // without a moment: from before the run
  double first_seconds_ = 0;
  double last_seconds_ = 0;
  std::vector<std::pair<DriverReported, Moment>> reports_;
  std::optional<u64> log_position_;
  u64 most_nvlinks_ = 0;
  std::optional<Finding> lost_nvlink_;
  std::optional<Finding> sick_fabric_;
  bool was_read_ = false;
  bool is_closed_ = false;
};

}  // namespace vramwalk
