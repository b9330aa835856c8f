#include "probes/memory/rig/host_pattern.h"

#include <bit>

#include "kernels/memory/pattern.h"

namespace vramwalk {
namespace {

// Of an odd number, modulo 2^32. Each step of Newton's method doubles the bits that are right.
u32 inverse_of(u32 odd) {
  u32 inverse = odd;
  while (inverse * odd != 1) inverse *= 2 - (odd * inverse);
  return inverse;
}

u32 phase_of(const Pattern& pattern, u32 word) {
  const u32 folded = (word ^ pattern.invert) * inverse_of(kernels::kScrambleFactor);
  return folded ^ (folded >> kernels::kScrambleShift);
}

}  // namespace

Pattern random_pattern(Random& random) {
  Pattern pattern{};
  for (u32& key : pattern.key) key = static_cast<u32>(random.next());
  return pattern;
}

Pattern flipped(Pattern pattern, u32 bits) {
  pattern.invert ^= bits;
  return pattern;
}

Pattern moved(Pattern pattern, u64 from, u64 to) {
  const kernels::Vector key =
      kernels::key_of(pattern) + kernels::phase_at(pattern, from) - kernels::phase_at(pattern, to);
  std::ranges::copy(std::bit_cast<Words>(key), std::begin(pattern.key));
  return pattern;
}

Words vector_at(const Pattern& pattern, u64 offset) {
  return std::bit_cast<Words>(pattern.plain != 0 ? kernels::PlainData(pattern, offset).at(0)
                                                 : kernels::HashedData(pattern, offset).at(0));
}

u32 word_at(const Pattern& pattern, u64 offset) {
  return vector_at(pattern, offset)[offset % kernels::kVectorBytes / kernels::kWordBytes];
}

u64 checksum_of(const Pattern& pattern, Range range) {
  kernels::ProductSum sum;
  for (u64 at = range.begin; at < range.end; at += kernels::kVectorBytes)
    sum.add(std::bit_cast<kernels::Vector>(vector_at(pattern, at)), kernels::weights_at(at));
  return sum.total();
}

std::optional<u64> offset_of(const Pattern& pattern, const Words& words) {
  if (pattern.plain != 0) return std::nullopt;
  const kernels::Vector step = kernels::phase_step();
  for (const Pattern& candidate : {pattern, flipped(pattern)}) {
    const u32 low = (phase_of(candidate, words[0]) - candidate.key[0]) * inverse_of(step[0]);
    const u32 high = (phase_of(candidate, words[1]) - candidate.key[1] - (low * step[1])) *
                     inverse_of(kernels::phase_high_step()[1]);
    const u64 offset = ((u64{high} << kernels::kWordBits) | low) * kernels::kVectorBytes;
    if (vector_at(candidate, offset) == words) return offset;
  }
  return std::nullopt;
}

}  // namespace vramwalk
