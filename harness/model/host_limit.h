#pragma once

#include <optional>
#include <string>

#include "base/range.h"

namespace vramwalk {

// A bound on host memory. Both figures are missing where there is none, or it cannot be read.
struct HostLimit {
  std::string name;
  std::optional<u64> limit_bytes;
  std::optional<u64> room_bytes;
};
VRAMWALK_FIELDS(HostLimit, name, limit_bytes, room_bytes)

}  // namespace vramwalk
