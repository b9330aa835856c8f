#pragma once

#include <vector>

#include "analysis/device_history.h"

namespace vramwalk {

struct Turn {
  std::string name;
  TrialPlanned trial;
  bool goes_on = false;  // it has had a worker before
};

// A journal, folded into a result. A live run and a stored one take the same way.
class RunHistory {
 public:
  void add(const Record& record);
  [[nodiscard]] bool has_failed() const;
  [[nodiscard]] Result result() const;

  // The name under which the journal keeps the events of a trial that is planned now.
  [[nodiscard]] std::string name_for(const TrialPlanned& trial) const;

  // What a card does next follows from the journal alone: a trial that those so far call for is planned, and then
  // a trial goes on after a fault, has its card examined, or the next one starts.
  [[nodiscard]] std::optional<TrialPlanned> follow_up_for(const std::string& card) const;
  [[nodiscard]] std::optional<Turn> next_turn(const std::string& card) const;

 private:
  struct Trial {
    std::string name;
    DeviceHistory history;
  };

  [[nodiscard]] std::vector<const DeviceHistory*> trials_of(const std::string& card) const;
  [[nodiscard]] bool would_hang_again(const DeviceHistory& trial) const;

  Result result_;
  std::vector<Trial> trials_;
  bool ended_ = false;
};

}  // namespace vramwalk
