#pragma once

#include "explain/rules.h"
#include "model/explanation.h"

namespace vramwalk {

inline constexpr size_t kKeptLines = 20;

// Where and when a line stands in the log.
struct Occurrence {
  u64 line = 0;
  Origin origin;
  std::optional<double> seconds;  // by the line's time stamp
};

// Where one rule matched for one device.
struct RuleMatch {
  const Rule* rule = nullptr;
  std::string gpu;
  Evidence first;
  u64 position = 0;                       // of the first, in the whole log
  std::vector<Occurrence> occurrences{};  // the first few
  u64 line_count = 0;
  u64 last_line = 0;
  u64 last_position = 0;
  bool is_survived = false;  // the program went on working after the last
  u32 discount = 0;          // what the rest of the log takes off each of the rule's weights
  bool is_consequence = false;

  [[nodiscard]] u32 weight_for(Cause cause) const { return discounted(rule->causes.at(cause)); }
  [[nodiscard]] u32 greatest_weight() const { return discounted(rule->greatest_weight()); }

 private:
  [[nodiscard]] u32 discounted(u32 weight) const { return weight > discount ? weight - discount : 1; }
};

}  // namespace vramwalk
