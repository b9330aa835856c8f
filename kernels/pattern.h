// The data that is written, and its checksum. Both are computed from the offset, never stored.
//
// In hashed data, word j of vector i is scramble(key[j] + low32(i) * step[j] + high32(i) * high_step[j]). Every step
// can be undone, so a vector is unique and gives back its offset. All four words take the same operations, which suits
// SIMD.
#pragma once

#include "kernels/platform.h"

namespace vramwalk::kernels {

inline constexpr u32 kScrambleShift = 16;
inline constexpr u32 kScrambleFactor = 0x9e3779b1;

VRAMWALK_INLINE Vector phase_step() { return Vector{0x6a09e667, 0xbb67ae85, 0x3c6ef373, 0xa54ff53b}; }

// Word 0 leaves out the high half, so that it alone yields the low half.
VRAMWALK_INLINE Vector phase_high_step() { return Vector{0, 0x510e527f, 0x9b05688d, 0x1f83d9ab}; }

VRAMWALK_INLINE Vector key_of(const Pattern& pattern) {
  return Vector{pattern.key[0], pattern.key[1], pattern.key[2], pattern.key[3]};
}

VRAMWALK_INLINE Vector phase_at(const Pattern& pattern, u64 offset) {
  const u64 index = offset / kVectorBytes;
  return key_of(pattern) + (splat(static_cast<u32>(index)) * phase_step()) +
         (splat(static_cast<u32>(index >> kWordBits)) * phase_high_step());
}

// The data of one launch, which starts at `offset`. at(index, ahead) is the vector index + ahead;
// where `ahead` is a constant, most of the work is shared between calls.
class HashedData {
 public:
  VRAMWALK_INLINE HashedData(const Pattern& pattern, u64 offset)
      : first_phase_(phase_at(pattern, offset)), invert_(pattern.invert) {}

  [[nodiscard]] VRAMWALK_INLINE Vector at(u32 index, u32 ahead = 0) const {
    const Vector phase = first_phase_ + (splat(index) * phase_step()) + (splat(ahead) * phase_step());
    return ((phase ^ (phase >> splat(kScrambleShift))) * splat(kScrambleFactor)) ^ splat(invert_);
  }

 private:
  Vector first_phase_;
  u32 invert_;
};

// The classic patterns: solid, checkerboard, walking bits, own address, bus toggling.
class PlainData {
 public:
  VRAMWALK_INLINE PlainData(const Pattern& pattern, u64 offset)
      : pattern_(pattern), first_(static_cast<u32>(offset / kVectorBytes)) {}

  [[nodiscard]] VRAMWALK_INLINE Vector at(u32 index, u32 ahead = 0) const {
    const u32 vector = first_ + index + ahead;
    const u32 left = vector * pattern_.rotation % kWordBits;
    const Vector key = key_of(pattern_);
    const Vector rotated = (key << splat(left)) | (key >> splat((kWordBits - left) % kWordBits));
    const u32 invert = (vector & pattern_.alternate) != 0 ? ~pattern_.invert : pattern_.invert;
    return (rotated + splat(vector * pattern_.step)) ^ splat(invert);
  }

 private:
  Pattern pattern_;
  u32 first_;
};

// A checksum is the sum of word * weight in 64 bits. Weights are odd, and distinct within 8 GiB,
// so no two flipped bits cancel.
inline constexpr u32 kWeightStep = 2 * kVectorWords;

VRAMWALK_INLINE Vector weights_at(u64 offset) {
  return Vector{1, 3, 5, 7} + splat(static_cast<u32>(offset / kVectorBytes) * kWeightStep);
}

}  // namespace vramwalk::kernels
