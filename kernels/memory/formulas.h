// The data, its checksum and the orders of access. All are computed, never stored. This file is both C++ and GLSL,
// so that every back end and the host take them from one source.
#ifdef __cplusplus
#pragma once
#include "kernels/memory/abi.h"
#include "kernels/platform.h"
namespace vramwalk::kernels {
#endif

// In hashed data, word j of vector i is scramble(key[j] + low32(i) * step[j] + high32(i) * high_step[j]). Every step
// can be undone, so a vector is unique and gives back its offset. All four words take the same operations, which suits
// SIMD.
VRAMWALK_INLINE Vector phase_step() { return vector_of(0x6a09e667U, 0xbb67ae85U, 0x3c6ef373U, 0xa54ff53bU); }

// Word 0 leaves out the high half, so that it alone yields the low half.
VRAMWALK_INLINE Vector phase_high_step() { return vector_of(0U, 0x510e527fU, 0x9b05688dU, 0x1f83d9abU); }

VRAMWALK_INLINE Vector key_of(Pattern pattern) {
  return vector_of(pattern.key[0], pattern.key[1], pattern.key[2], pattern.key[3]);
}

VRAMWALK_INLINE Vector phase_of_vector(Pattern pattern, u32 low_index, u32 high_index) {
  return key_of(pattern) + (splat(low_index) * phase_step()) + (splat(high_index) * phase_high_step());
}

VRAMWALK_INLINE Vector folded(Vector phase) { return phase ^ (phase >> splat(kScrambleShift)); }

// The vector index + ahead of a launch. Where `ahead` is a constant, most of the work is shared between calls.
VRAMWALK_INLINE Vector hashed_vector(Vector first_phase, u32 invert, u32 index, u32 ahead) {
  const Vector phase = first_phase + (splat(index) * phase_step()) + (splat(ahead) * phase_step());
  return (folded(phase) * splat(kScrambleFactor)) ^ splat(invert);
}

// Zero where `read` is the hashed vector of this phase. The complement of x is -x - 1, so this is one sum of three,
// which takes Intel's cards an instruction less than two exclusive ors.
VRAMWALK_INLINE Vector hashed_difference(Vector read, Vector phase, u32 invert) {
  return read + (folded(phase) * splat(invert != 0 ? kScrambleFactor : 0U - kScrambleFactor)) + splat(0U - invert);
}

// The classic patterns: solid, checkerboard, walking bits, own address, bus toggling.
// All but the step repeats every 32 vectors, so the vectors of one thread share most of the work.
VRAMWALK_INLINE Vector plain_vector(Pattern pattern, u32 index, u32 ahead) {
  const u32 phase = (index + (ahead % kWordBits)) % kWordBits;
  const u32 left = phase * pattern.rotation % kWordBits;
  const Vector key = key_of(pattern);
  const Vector rotated = (key << splat(left)) | (key >> splat((kWordBits - left) % kWordBits));
  const u32 invert = (phase & pattern.alternate) != 0 ? ~pattern.invert : pattern.invert;
  return (rotated + splat(index * pattern.step) + splat(ahead * pattern.step)) ^ splat(invert);
}

// A checksum is the sum of word * weight in 64 bits. Weights are odd, and distinct within 8 GiB,
// so no two flipped bits cancel.
VRAMWALK_INLINE Vector weights_of_vector(u32 index) { return vector_of(1U, 3U, 5U, 7U) + splat(index * kWeightStep); }

// A load for the floating-point units that gives back what it was given. Each round adds three multiples of a number
// whose factors cancel. Every value is a whole number below 2^24, so each step is exact, and a wrong one, a NaN
// included, stays in the bits. That holds for any word, so one that was read wrong is no miscalculation.
VRAMWALK_INLINE float running_sum_of(u32 word) { return to_float((word >> 12U) + 1); }

VRAMWALK_INLINE float one_round(float sum, u32 word, u32 key) {
  const float term = to_float(word & 0xfffU);
  const float first = to_float((key & 0x3ffU) | 0x401U);
  const float second = to_float(((key >> 1U) & 0x1ffU) | 0x201U);
  return multiply_add(second - first, term, multiply_add(-second, term, multiply_add(first, term, sum)));
}

VRAMWALK_INLINE u32 drift_of(u32 word, float sum) { return bits_of(sum) ^ bits_of(running_sum_of(word)); }

VRAMWALK_INLINE bool miscalculates(Vector words, u32 rounds, u32 key) {
  float x = running_sum_of(words[0]);
  float y = running_sum_of(words[1]);
  float z = running_sum_of(words[2]);
  float w = running_sum_of(words[3]);
  VRAMWALK_KEEP_LOOP
  for (u32 done = 0; done < rounds; ++done) {
    // The factors change in each round, or a compiler could take the products out of the loop.
    x = one_round(x, words[0], key + done);
    y = one_round(y, words[1], key + done);
    z = one_round(z, words[2], key + done);
    w = one_round(w, words[3], key + done);
  }
  return (drift_of(words[0], x) | drift_of(words[1], y) | drift_of(words[2], z) | drift_of(words[3], w)) != 0;
}

// Without an indexed access, which would put the vector in local memory.
VRAMWALK_INLINE u32 word_of(Vector vector, u32 word) {
  const u32 low = (word & 1U) != 0 ? vector[1] : vector[0];
  const u32 high = (word & 1U) != 0 ? vector[3] : vector[2];
  return (word & 2U) != 0 ? high : low;
}

// Over all accesses, every element comes exactly once. An access that lands beyond the last element does nothing.
VRAMWALK_INLINE u32 element_of(Order order, u32 access) {
  if (order.stride == 1) return access;
  if (order.stride != 0) return ((access % order.rows) * order.stride) + (access / order.rows);

  // Each step is one to one on numbers of `bits` bits.
  const u32 mask = (1U << order.bits) - 1;
  const u32 shift = (order.bits / 2) + 1;
  u32 element = ((access + order.key) * 0x9e3779b1U) & mask;
  element = (((element ^ (element >> shift)) + (order.key >> 7U)) * 0x85ebca6bU) & mask;
  element = ((element ^ (element >> shift)) * 0xc2b2ae35U) & mask;
  return element ^ (element >> shift);
}

// The place that a pointer chase reads next, counted in strides. It is in range whatever was read. Without
// the key, two chases that meet would go on together, and the later would find the earlier's lines in the cache.
VRAMWALK_INLINE u32 next_place(Order order, u32 word, u32 hop) {
  return high_product(word + ((hop + order.key) * 0x9e3779b1U), order.rows);
}

// Of the pieces that a reread visits, the first that falls to a block. The blocks are spread evenly over the range, and
// each reads on from there, so a piece is read again only after all the others.
VRAMWALK_INLINE u32 first_piece_of(u32 block, u32 blocks, u32 pieces) {
  return (block * (pieces / blocks)) + (block * (pieces % blocks) / blocks);
}

// Two threads, a warp apart, each do half of what turns a word into its complement. A lost update shows.
VRAMWALK_NUMBER kWarp = 32;

VRAMWALK_INLINE u32 word_to_invert(u32 access) { return (access / (2 * kWarp) * kWarp) + (access % kWarp); }

VRAMWALK_INLINE u32 half_of_inversion(u32 held, u32 access, bool by_adding) {
  const u32 part = held * kScrambleFactor;
  if ((access & kWarp) == 0) return part;
  return by_adding ? ~held - held - part : ~part;
}

#ifdef __cplusplus
}  // namespace vramwalk::kernels
#endif
