// The data of one launch, which starts at a 64-bit offset.
#pragma once

#include "kernels/memory/abi.h"
#include "kernels/memory/formulas.h"

namespace vramwalk::kernels {

VRAMWALK_INLINE Vector phase_at(const Pattern& pattern, u64 offset) {
  const u64 index = offset / kVectorBytes;
  return phase_of_vector(pattern, static_cast<u32>(index), static_cast<u32>(index >> kWordBits));
}

VRAMWALK_INLINE Vector weights_at(u64 offset) { return weights_of_vector(static_cast<u32>(offset / kVectorBytes)); }

class HashedData {
 public:
  VRAMWALK_INLINE HashedData(const Pattern& pattern, u64 offset)
      : first_phase_(phase_at(pattern, offset)), invert_(pattern.invert) {}

  [[nodiscard]] VRAMWALK_INLINE Vector at(u32 index, u32 ahead = 0) const {
    return hashed_vector(first_phase_, invert_, index, ahead);
  }
  VRAMWALK_INLINE void skip(u32 vectors) { first_phase_ = settled(first_phase_ + (splat(vectors) * phase_step())); }

 private:
  Vector first_phase_;
  u32 invert_;
};

class PlainData {
 public:
  VRAMWALK_INLINE PlainData(const Pattern& pattern, u64 offset)
      : pattern_(pattern), first_(static_cast<u32>(offset / kVectorBytes)) {}

  [[nodiscard]] VRAMWALK_INLINE Vector at(u32 index, u32 ahead = 0) const {
    return plain_vector(pattern_, first_ + index, ahead);
  }
  VRAMWALK_INLINE void skip(u32 vectors) { first_ += vectors; }

 private:
  Pattern pattern_;
  u32 first_;
};

}  // namespace vramwalk::kernels
