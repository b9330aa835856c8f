#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/range.h"

namespace vramwalk {

inline constexpr u64 kMaxJsonDepth = 64;
inline constexpr u64 kMaxJsonValues = 1000000;

// Names the limit that `text` breaks, if any. A parsed value takes many times the room of its text, so this comes
// first.
std::optional<std::string> broken_json_limit(std::string_view text);

}  // namespace vramwalk
