// The formulas of the arithmetic, put together for words of 32 and 64 bits. The host computes the same from this
// source.
#pragma once

#include "kernels/chip/formulas.h"

namespace vramwalk::kernels {

// One stream of random words.
class WordStream {
 public:
  VRAMWALK_INLINE WordStream(u32 seed, u32 lane) : state_(first_state(seed, lane)) {}

  VRAMWALK_INLINE u32 next() {
    state_ = next_state(state_);
    return word_of(state_);
  }

  template <class Word>
  VRAMWALK_INLINE Word operand(const OperandBits& bits) {
    const u64 low = next();
    const u64 random = sizeof(Word) == sizeof(u64) ? low | (u64{next()} << kWordBits) : low;
    return static_cast<Word>((random & bits.mask) + bits.base);
  }

 private:
  u32 state_;
};

// gfx11 wants the upper half of a wave to repeat the inputs of the lower.
VRAMWALK_INLINE WordStream inputs_of(u32 seed, u32 lane, Layout layout) {
  return {seed, layout == Layout::wmma_gfx11 ? lane % 16 : lane};
}
VRAMWALK_INLINE WordStream sums_of(u32 seed, u32 lane) { return {~seed, lane}; }

// `chooser` starts each round as a random word.
template <class Word>
VRAMWALK_INLINE void fold_into(WaveResult& result, Word word, u32& chooser) {
  chooser = rotated(chooser, 1);
  const u64 chosen = (u64{chooser} << kWordBits) | chooser;
  result.bits ^= word;
  result.some_bits ^= word & static_cast<Word>(chosen);
  result.sum += u64{static_cast<u32>(word)} * low_weight(chooser);
  if constexpr (sizeof(Word) == sizeof(u64)) result.sum += (word >> kWordBits) * high_weight(chooser);
}

VRAMWALK_INLINE u32 sealed(u32 seal, u64 value) {
  return sealed(sealed(seal, static_cast<u32>(value)), static_cast<u32>(value >> kWordBits));
}

// It goes through the record's words in their order.
VRAMWALK_INLINE u32 seal_of(const WaveRecord& record, u32 seed) {
  const WaveResult& result = record.result;
  u32 seal = sealed(sealed(sealed(seed | 1U, result.checked), result.sum), result.bits);
  seal = sealed(sealed(seal, result.some_bits), result.loaded);
  return sealed(sealed(sealed(seal, record.first_unit), record.last_unit), record.shape);
}

}  // namespace vramwalk::kernels
