// The kernels that test what a multiprocessor stores: its shared memory, its registers, and the caches that its loads
// pass through.
#pragma once

#include "kernels/chip/wave.h"
#include "kernels/memory/pattern.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code has no std::array
namespace vramwalk::kernels {

extern VRAMWALK_SHARED u32 dynamic_shared[];

// Without `volatile` the reads would be left out. With it, AMD's compiler must be told the address space.
#ifdef __HIP__
using SharedWord = volatile __attribute__((address_space(3))) u32;
#else
using SharedWord = volatile u32;
#endif

VRAMWALK_INLINE void count_word(WaveResult& result, u32 wrong_bits) {
  result.sum += wrong_bits != 0 ? 1U : 0U;
  result.bits |= wrong_bits;
}

// One march in each round.
VRAMWALK_INLINE void test_shared_memory(WaveRecord* records, const ChipArguments& arguments) {
  const Recorder recorder(records, arguments);
  auto* const cells = (SharedWord*)dynamic_shared;
  const u32 words = arguments.vectors * kVectorWords;
  WaveResult result{};
  u32 planted = planted_bits(arguments);
  VRAMWALK_KEEP_LOOP
  for (u32 round = 0; round < arguments.rounds; ++round) {
    const u32 key = WordStream(arguments.seed, round).next();
    VRAMWALK_KEEP_LOOP
    for (u32 element = 0; element <= kMarchReads; ++element) {
      VRAMWALK_KEEP_LOOP
      for (u32 step = Block::lane(); step < words; step += kBlockThreads) {
        const u32 word = march_place(element, step, words);
        const u32 value = march_value(element, word, key);
        if (element > 0) {
          count_word(result, cells[word] ^ ~value);
          ++result.checked;
        }
        cells[word] = value ^ planted;
        planted = 0;
      }
      Block::barrier();
    }
  }
  recorder.write(result);
}

// Each round checks every register and inverts it. The values lie `step` apart, so their complements do too.
VRAMWALK_INLINE void test_registers(WaveRecord* records, const ChipArguments& arguments) {
  const Recorder recorder(records, arguments);
  WordStream stream(arguments.seed, Block::lane());
  u32 first = stream.next();
  u32 step = stream.next() | 1U;
  u32 held[kHeldRegisters];
  VRAMWALK_UNROLL
  for (u32 i = 0; i < kHeldRegisters; ++i) held[i] = first + (i * step);
  held[0] ^= planted_bits(arguments);

  u32 wrong_rounds = 0;
  u32 wrong_bits = 0;
  u32 round = 0;
  VRAMWALK_KEEP_LOOP
  for (; round < arguments.rounds; ++round) {
    u32 wrong = 0;
    u32 expected = first;
    VRAMWALK_UNROLL
    for (u32& word : held) {
      pin(word);
      pin(expected);
      wrong |= word ^ expected;
      pin(wrong);
      word = ~word;
      expected += step;
    }
    wrong_rounds += wrong != 0 ? 1U : 0U;
    wrong_bits |= wrong;
    first = ~first;
    step = 0 - step;
  }
  recorder.write({u64{round} * kHeldRegisters, wrong_rounds, wrong_bits, 0, 0});
}

// Every block reads all of the data, a vector for each thread in a round, and starts at a place of its own.
template <class Data>
VRAMWALK_INLINE void test_loads(WaveRecord* records, const Vector* data, const ChipArguments& arguments) {
  const Recorder recorder(records, arguments);
  const Data pattern(arguments.pattern, arguments.offset);
  const u32 tiles = arguments.vectors / kBlockThreads;
  u32 tile = high_product(WordStream(arguments.seed, Block::block()).next(), tiles);
  WaveResult result{};
  u32 planted = planted_bits(arguments);
  VRAMWALK_KEEP_LOOP
  for (u32 round = 0; round < arguments.rounds; ++round) {
    const u32 index = (tile * kBlockThreads) + Block::lane();
    const Vector wrong = data[index] ^ pattern.at(index) ^ vector_of(planted, 0, 0, 0);
    planted = 0;
    if (any_bit(wrong)) {
      VRAMWALK_UNROLL
      for (u32 word = 0; word < kVectorWords; ++word) count_word(result, wrong[word]);
    }
    result.checked += kVectorWords;
    tile = tile + 1 == tiles ? 0 : tile + 1;
  }
  recorder.write(result);
}

// Writes the hashed data for that test.
VRAMWALK_INLINE void store_data(WaveRecord* records, Vector* data, const ChipArguments& arguments) {
  const Recorder recorder(records, arguments);
  const HashedData pattern(arguments.pattern, arguments.offset);
  VRAMWALK_KEEP_LOOP
  for (u32 index = (Block::block() * kBlockThreads) + Block::lane(); index < arguments.vectors;
       index += arguments.blocks * kBlockThreads)
    data[index] = pattern.at(index);
  recorder.write({});
}

}  // namespace vramwalk::kernels
// NOLINTEND(modernize-avoid-c-arrays)
