#pragma once

#include <set>
#include <vector>

#include "model/event.h"

namespace vramwalk {

// Windows stops the machine after more than five GPU resets in a minute, and any fault may cost one. So a card that has
// faulted gets its next worker only while a further fault would be at most the third in a minute, over all cards.
class ResetPacer {
 public:
  void add(size_t card, const Event& event, double now);
  [[nodiscard]] bool may_start(size_t card, double now) const;
  // A worker begins to test it.
  void start(size_t card);

 private:
  std::vector<double> faults_;  // when each came
  std::set<size_t> faulty_;     // cards
  std::set<size_t> testing_;    // cards whose worker has neither faulted nor ended
};

}  // namespace vramwalk
