// The error path. A block counts in its own memory and adds to the launch's buckets once, at its end,
// so counts stay exact and cheap even when every word is wrong.
#pragma once

#include "kernels/memory/abi.h"
#include "kernels/platform.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code has no std::array
namespace vramwalk::kernels {

template <class Block>
VRAMWALK_INLINE void clear_error_counters(Block& block) {
  for (u32 at = block.lane(); at < kBuckets * kBucketCounters; at += Block::kLanes) block.local_counters()[at] = 0;
  block.barrier();
}

template <class Block>
VRAMWALK_INLINE void publish_error_counters(Block& block, ErrorBucket* buckets) {
  block.barrier();
  VRAMWALK_KEEP_LOOP
  for (u32 at = block.lane(); at < kBuckets * kBucketCounters; at += Block::kLanes) {
    const u32 value = block.local_counters()[at];
    if (value == 0) continue;
    const u32 counter = at % kBucketCounters;
    u32* const target = &buckets[at / kBucketCounters].counters[counter];
    if (counter < kInvertedFirstWord) {
      block.add(target, value);
    } else {
      block.raise(target, value);
    }
  }
}

// Counts four bit positions at a time, one in each byte. Lanes start at different bits, so they seldom collide.
template <class Block, u32 kCount>
VRAMWALK_INLINE void count_bits(Block& block, u32* counters, const Vector (&wrong_bits)[kCount]) {
  constexpr u32 kByteBits = 8;
  VRAMWALK_KEEP_LOOP
  for (u32 round = 0; round < kByteBits; ++round) {
    const u32 first_bit = (block.lane() + round) % kWordBits;
    u32 packed = 0;
    VRAMWALK_UNROLL
    for (u32 at = 0; at < kCount * kVectorWords; ++at) {
      const u32 word = wrong_bits[at / kVectorWords][at % kVectorWords];
      packed += ((word >> first_bit) | (word << ((kWordBits - first_bit) % kWordBits))) & 0x01010101U;
    }
    VRAMWALK_UNROLL
    for (u32 shift = 0; shift < kWordBits; shift += kByteBits) {
      const u32 count = (packed >> shift) & 0xffU;
      if (count != 0) block.add_local(&counters[(first_bit + shift) % kWordBits], count);
    }
  }
}

template <class Block>
VRAMWALK_INLINE void offer_sample(Block& block, ErrorBucket& bucket, u32 index, Vector read) {
  const u32 slot = block.add(&bucket.samples_claimed, 1U);
  if (slot >= kBucketSamples) return;
  block.store(&bucket.samples[slot].index, index);
  block.store(&bucket.samples[slot].unit, block.unit());
  VRAMWALK_UNROLL
  for (u32 word = 0; word < kVectorWords; ++word) block.store(&bucket.samples[slot].read[word], read[word]);
}

// The wrong vectors that one lane finds in one tile. They lie kLanes apart, in one bucket.
template <class Block>
class TileErrors {
 public:
  VRAMWALK_INLINE TileErrors(Block& block, ErrorBucket* buckets, u32 bucket)
      : block_(block), buckets_(buckets), bucket_(bucket) {}

  // For each wrong vector. They are counted one by one only while the bucket takes samples.
  VRAMWALK_INLINE void sample(u32 index, Vector read) {
    if (!takes_samples_) return;
    ++counted_vectors_;
    takes_samples_ = block_.add_local(&counters()[kWrongVectors], 1U) < kBucketSamples;
    if (takes_samples_) offer_sample(block_, buckets_[bucket_], index, read);
  }

  // Then once, with the wrong bits of all the lane's vectors from `index` on. Returns how many were wrong.
  template <u32 kCount>
  VRAMWALK_INLINE u32 count(u32 index, const Vector (&wrong_bits)[kCount]) {
    static_assert(kCount * kVectorWords <= kWordBits);
    u32 wrong_words = 0;  // a bit for each
    VRAMWALK_UNROLL
    for (u32 at = 0; at < kCount * kVectorWords; ++at)
      wrong_words |= wrong_bits[at / kVectorWords][at % kVectorWords] != 0 ? 1U << at : 0U;
    if (wrong_words == 0) return 0;
    const u32 in_pairs = wrong_words | (wrong_words >> 1U);
    const u32 vectors = count_ones((in_pairs | (in_pairs >> 2U)) & 0x11111111U);
    block_.add_local(&counters()[kWrongVectors], vectors - counted_vectors_);
    block_.add_local(&counters()[kWrongWords], count_ones(wrong_words));
    block_.raise_local(&counters()[kInvertedFirstWord], ~word_at(index, highest_bit(wrong_words & (0 - wrong_words))));
    block_.raise_local(&counters()[kEndWord], word_at(index, highest_bit(wrong_words)) + 1);
    count_bits(block_, counters(), wrong_bits);
    return vectors;
  }

 private:
  // The place in the launch of the lane's word number `at`.
  VRAMWALK_INLINE static u32 word_at(u32 index, u32 at) {
    return ((index + (at / kVectorWords * Block::kLanes)) * kVectorWords) + (at % kVectorWords);
  }

  VRAMWALK_INLINE u32* counters() { return block_.local_counters() + (u64{bucket_} * kBucketCounters); }

  Block& block_;
  ErrorBucket* buckets_;
  u32 bucket_;
  u32 counted_vectors_ = 0;
  bool takes_samples_ = true;
};

}  // namespace vramwalk::kernels
// NOLINTEND(modernize-avoid-c-arrays)
