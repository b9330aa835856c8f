#pragma once

#include "core/result.h"

namespace vramwalk {

// What a card's counters and its driver said during a trial.
class HealthHistory {
 public:
  void add(const HealthRead& read, Moment now);
  void add(const DriverReported& report, Moment now);
  // A new worker has started.
  void reopen() { is_closed_ = false; }

  // The counters were read before the tests, and not yet after them.
  [[nodiscard]] bool lacks_last_reading() const { return was_read_ && !is_closed_; }
  [[nodiscard]] std::optional<u64> log_position() const { return log_position_; }
  [[nodiscard]] bool has_failed() const;
  void report_to(DeviceResult& result) const;

 private:
  [[nodiscard]] u64 rise_of(const char* counter) const;
  [[nodiscard]] std::vector<Finding> findings() const;

  Health latest_;
  Counters before_;
  std::map<std::string, Moment> first_rises_;
  std::vector<std::pair<DriverReported, Moment>> reports_;
  std::optional<u64> log_position_;
  bool was_read_ = false;
  bool is_closed_ = false;
};

}  // namespace vramwalk
