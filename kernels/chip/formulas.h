// The operands of the arithmetic, what is kept of its results, and the data of the shared memory's march. This file is
// both C++ and GLSL, so that every back end and the host take them from one source.
#ifdef __cplusplus
#pragma once
#include "kernels/chip/abi.h"
#include "kernels/platform.h"
namespace vramwalk::kernels {
#endif

VRAMWALK_INLINE u32 rotated(u32 word, u32 bits) { return (word << bits) | (word >> (kWordBits - bits)); }

// A stream of random words that never leave the registers. Each step is cheap, so that the instruction under test
// dominates.
VRAMWALK_INLINE u32 first_state(u32 seed, u32 stream) {
  return seed + (rotated((stream + 1) * kScrambleFactor, 15) * 0x85ebca6bU);
}
VRAMWALK_INLINE u32 next_state(u32 state) { return (state * 0x2c9277b5U) + 0xac564b05U; }
VRAMWALK_INLINE u32 word_of(u32 state) { return state ^ (state >> kScrambleShift); }

// In the checksum of results, the factors of a result's low word and of its high one.
VRAMWALK_INLINE u32 low_weight(u32 chooser) { return chooser | 1U; }
VRAMWALK_INLINE u32 high_weight(u32 chooser) { return ~chooser | 1U; }

// One step of the hash that seals a wave's record.
VRAMWALK_INLINE u32 sealed(u32 seal, u32 word) { return rotated(seal + word, 7); }

// March C-, over data that differs from word to word: the word that an element visits in a step, and what it writes.
VRAMWALK_INLINE u32 march_place(u32 element, u32 step, u32 words) {
  return element == 3 || element == 4 ? words - 1 - step : step;
}
VRAMWALK_INLINE u32 march_value(u32 element, u32 place, u32 key) {
  return ((place + key) * kScrambleFactor) ^ (0 - (element % 2));
}

#ifdef __cplusplus
}  // namespace vramwalk::kernels
#endif
