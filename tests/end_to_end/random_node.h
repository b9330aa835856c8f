// A random `check` or run of the links, on several simulated cards of one model, of which at most one is bad.
#pragma once

#include <set>
#include <string>

#include "base/range.h"

namespace vramwalk::test {

struct RandomNode {
  std::string backend;
  std::string cards;  // as SIMULATED_CUDA takes them
  std::string command;
  std::string defect{};  // what kind it is; empty where every card is sound
  // The bad card, and the other end of a bad link.
  std::set<size_t> suspects{};
  // The kind of gap through which the defect may slip under this command; empty where it must be found.
  std::string gap{};
};

// With `seeks_failure`, there is always a bad card.
RandomNode draw_node(u64 seed, bool seeks_failure);

}  // namespace vramwalk::test
