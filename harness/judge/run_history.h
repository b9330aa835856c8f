#pragma once

#include "judge/trial_history.h"
#include "model/result.h"

namespace vramwalk {

// A journal, folded into a result. A live run and a stored one take the same way.
class RunHistory {
 public:
  struct Trial {
    std::string name;
    TrialHistory history;
  };

  void add(const Record& record);
  [[nodiscard]] bool has_failed() const;
  [[nodiscard]] Result result() const;

  // The name under which the journal keeps the events of a trial that is planned now.
  [[nodiscard]] std::string name_for(const TrialPlanned& trial) const;

  [[nodiscard]] const std::vector<Trial>& trials() const { return trials_; }
  [[nodiscard]] std::vector<const TrialHistory*> trials_of(const std::string& card) const;
  // Its own card, and those of its peers.
  [[nodiscard]] std::vector<std::string> cards_of(const TrialPlanned& trial) const;
  // Those that may do nothing else meanwhile.
  [[nodiscard]] std::vector<std::string> cards_reserved_for(const TrialPlanned& trial) const;
  [[nodiscard]] bool would_hang_again(const TrialHistory& trial) const;

 private:
  [[nodiscard]] std::string hung_card_of(const TrialHistory& trial) const;

  Result result_;
  std::vector<Trial> trials_;
  bool ended_ = false;
};

}  // namespace vramwalk
