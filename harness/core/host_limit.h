#pragma once

#include <optional>
#include <string>

#include "core/range.h"

namespace vramwalk {

// A bound on host memory. Both figures are missing where there is none, or it cannot be read.
struct HostLimit {
  std::string name;
  std::optional<u64> limit_bytes;
  std::optional<u64> room_bytes;
};

}  // namespace vramwalk
