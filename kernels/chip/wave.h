// One thread's view of its wave, and the record that a wave leaves. No shared memory is used for it, so that a defect
// there is not put down to another part.
#pragma once

#include "kernels/chip/results.h"

namespace vramwalk::kernels {

using Block = GpuBlock<kBlockThreads>;

#if defined(__GFX8__) || defined(__GFX9__)
inline constexpr u32 kWaveLanes = 64;
#else
inline constexpr u32 kWaveLanes = 32;
#endif

VRAMWALK_INLINE u32 wave_lane() { return Block::lane() % kWaveLanes; }

// The word of the lane whose number differs from ours in these bits.
VRAMWALK_INLINE u32 exchanged(u32 word, u32 distance) {
#ifdef __HIP__
  const auto from = static_cast<int>((wave_lane() ^ distance) * kWordBytes);
  return static_cast<u32>(__builtin_amdgcn_ds_bpermute(from, static_cast<int>(word)));
#else
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(distance));
  return word;
#endif
}

VRAMWALK_INLINE u64 exchanged(u64 value, u32 distance) {
  const u32 low = exchanged(static_cast<u32>(value), distance);
  return (u64{exchanged(static_cast<u32>(value >> kWordBits), distance)} << kWordBits) | low;
}

// The compiler must hold the word in a register here, and forgets how it came about.
VRAMWALK_INLINE void pin(u32& word) {
#ifdef __HIP__
  asm volatile("" : "+v"(word));
#else
  asm volatile("" : "+r"(word));
#endif
}

VRAMWALK_INLINE u32 planted_bits(const ChipArguments& arguments) {
  return Block::block() == 0 && Block::lane() == 0 ? arguments.planted : 0;
}

// Made before the work, to see where the wave starts.
class Recorder {
 public:
  VRAMWALK_INLINE Recorder(WaveRecord* records, const ChipArguments& arguments)
      : records_(records), seed_(arguments.seed), first_unit_(Block::unit()) {}

  // `shape` is zero for a test of memory. Wrong bits add up by "or", and the bits of results by "exclusive or".
  VRAMWALK_INLINE void write(WaveResult result, u32 shape = 0) const {
    VRAMWALK_KEEP_LOOP
    for (u32 distance = kWaveLanes / 2; distance > 0; distance /= 2) {
      result.checked += exchanged(result.checked, distance);
      result.sum += exchanged(result.sum, distance);
      const u64 bits = exchanged(result.bits, distance);
      result.bits = shape == 0 ? result.bits | bits : result.bits ^ bits;
      if (shape == 0) continue;
      result.some_bits ^= exchanged(result.some_bits, distance);
      result.loaded += exchanged(result.loaded, distance);
    }
    WaveRecord record{result, first_unit_, Block::unit(), shape, 0};
    record.seal = seal_of(record, seed_);
    if (wave_lane() == 0) records_[((Block::block() * kBlockThreads) + Block::lane()) / kLeastWaveLanes] = record;
  }

 private:
  WaveRecord* records_;
  u32 seed_;
  u32 first_unit_;
};

}  // namespace vramwalk::kernels
