// From the rules that matched to causes in order.
#pragma once

#include "model/explanation.h"
#include "triage/rules.h"

namespace vramwalk {

inline constexpr size_t kKeptLines = 20;

// Where one rule matched for one GPU.
struct Sighting {
  const Rule* rule = nullptr;
  std::string gpu;
  Evidence first;
  u64 position = 0;          // of the first, in the whole log
  std::vector<u64> lines{};  // the first few
  u64 line_count = 0;
  u64 last_line = 0;
};

// A cause weighs as much as its strongest rule, so no amount of weak evidence outweighs strong.
std::vector<Cause> rank_causes(std::vector<Sighting> sightings, const Facts& facts);

}  // namespace vramwalk
