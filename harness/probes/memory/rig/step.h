#pragma once

#include <map>
#include <vector>

#include "model/bad_range.h"
#include "probes/memory/rig/host_pattern.h"

namespace vramwalk {

using kernels::Action;

// One launch, in the arena's terms.
struct Step {
  Action action = Action::check;
  Range range;
  Pattern pattern{};
  u32 flip = 0;  // of a rewrite
  bool descending = false;
  bool from_dram = true;  // empty the cache first, where it may hold part of what is to be read
  u64 source = 0;         // of a copy
  kernels::Order order{};

  [[nodiscard]] bool compares() const { return kernels::compares(action); }
  [[nodiscard]] bool reads() const { return !kernels::fills(action) && action != Action::scatter; }
  [[nodiscard]] bool streams() const { return kernels::is_streaming(action); }
  [[nodiscard]] Range read_range() const {
    return action == Action::copy ? Range{source, source + range.size()} : range;
  }
  [[nodiscard]] u32 vectors() const { return static_cast<u32>(range.size() / kernels::kVectorBytes); }

  // What its kernel must count.
  [[nodiscard]] u32 visits() const { return streams() ? vectors() : order.accesses; }

  [[nodiscard]] u64 moved_bytes() const {
    if (!streams()) return u64{order.accesses} * order.width;
    return range.size() * (action == Action::rewrite || action == Action::copy ? 2 : 1);
  }
};

// What a step gave.
struct Outcome {
  double seconds = 0;
  u64 checksum = 0;
  bool clean = true;                   // the kernel saw no wrong vector
  bool all_located = true;             // every one that it saw is in `errors`
  bool crossed_link = false;           // the data came from the host, or was checked there
  std::vector<BadRange> errors;        // not yet merged
  std::map<u64, Words> wrong_vectors;  // the sampled ones, by offset

  [[nodiscard]] BadRange all_errors() const {
    return errors.empty() ? BadRange{} : merge_bad_ranges(errors, 1).front();
  }
};

}  // namespace vramwalk
