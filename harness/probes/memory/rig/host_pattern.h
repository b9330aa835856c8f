// The kernels' pattern, computed and undone on the host.
#pragma once

#include <array>
#include <optional>

#include "base/random.h"
#include "kernels/memory/abi.h"

namespace vramwalk {

using kernels::Pattern;
using Words = std::array<u32, kernels::kVectorWords>;

inline constexpr u32 kAllBits = ~0U;

Pattern random_pattern(Random& random);
Pattern flipped(Pattern pattern, u32 bits = kAllBits);

// The hashed pattern that has at `to` what `pattern` has at `from`, for the length of a launch.
Pattern moved(Pattern pattern, u64 from, u64 to);

// The vector that holds `offset`, and the word at it.
Words vector_at(const Pattern& pattern, u64 offset);
u32 word_at(const Pattern& pattern, u64 offset);

u64 checksum_of(const Pattern& pattern, Range range);

// Where `words` belongs, if it is a vector of a hashed pattern or of its complement.
std::optional<u64> offset_of(const Pattern& pattern, const Words& words);

}  // namespace vramwalk
