#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "probes/memory/rig/host_pattern.h"
#include "probes/probe.h"

namespace vramwalk {

// One pass over memory. False is the pattern and true its complement.
struct MarchPass {
  bool descending = false;
  std::optional<bool> read;
  std::optional<bool> write;

  [[nodiscard]] std::string name() const;
  bool operator==(const MarchPass&) const = default;
};

// Reads "any(w0); up(r0,w1); down(r1,w0)", with words or arrows. Throws InputError.
// A longer element becomes several passes, since a read straight after a write would come from the cache.
std::vector<MarchPass> parse_march(std::string_view notation);

// What a march's 0 stands for, from the keys `data`, `value` and `steps`. The march runs once for each.
// Nothing stands for hashed data with a fresh key.
std::vector<std::optional<Pattern>> read_backgrounds(const Settings& settings);

}  // namespace vramwalk
