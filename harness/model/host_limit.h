#pragma once

#include <optional>
#include <string>

#include "base/units.h"

namespace vramwalk {

// A bound on host memory. Both figures are missing where there is none, or it cannot be read.
struct HostLimit {
  std::string name;
  std::optional<u64> limit_bytes;
  std::optional<u64> room_bytes;
};
VRAMWALK_FIELDS(HostLimit, name, limit_bytes, room_bytes)

// The most memory that the system promises to all programs together.
inline constexpr const char* kCommitLimit = "the commit limit";

// For Windows, where the commit limit is the RAM and the page file together.
inline std::string page_file_advice(u64 missing_bytes) {
  return "Add at least " + format_bytes(round_up(missing_bytes, kGiB)) +
         " to the page file, or close other programs. The setting is in System Properties (sysdm.cpl), under "
         "Advanced, Performance, Advanced, Virtual memory.";
}

}  // namespace vramwalk
