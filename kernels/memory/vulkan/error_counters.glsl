// The twin of error_counters.h: a block counts in its own memory, and adds to the launch's buckets once.
// A barrier must stand between clearing, counting and publishing.
const uint kSampleWords = 2 + kVectorWords;
const uint kBucketWords = kBucketCounters + 1 + (kBucketSamples * kSampleWords);

shared uint block_counters[kBuckets * kBucketCounters];

void clear_error_counters() {
  for (uint at = lane; at < kBuckets * kBucketCounters; at += kLanes) block_counters[at] = 0;
}

void publish_error_counters() {
  for (uint at = lane; at < kBuckets * kBucketCounters; at += kLanes) {
    const uint value = block_counters[at];
    if (value == 0) continue;
    const uint counter = at % kBucketCounters;
    const uint target = arguments.buckets_word + (at / kBucketCounters * kBucketWords) + counter;
    if (counter < kInvertedFirstWord) {
      atomicAdd(counters[target], value);
    } else {
      atomicMax(counters[target], value);
    }
  }
}

void offer_sample(uint bucket, uint index, uvec4 read) {
  const uint claimed = arguments.buckets_word + (bucket * kBucketWords) + kBucketCounters;
  const uint slot = atomicAdd(counters[claimed], 1);
  if (slot >= kBucketSamples) return;
  const uint at = claimed + 1 + (slot * kSampleWords);
  counters[at] = index;
  counters[at + 1 + kVectorWords] = this_unit;
  [[unroll]] for (uint word = 0; word < kVectorWords; ++word) counters[at + 1 + word] = read[word];
}

void record_error(uint index, uvec4 read, uvec4 wrong_bits) {
  const uint bucket = index >> arguments.bucket_shift;
  const uint first = bucket * kBucketCounters;
  const uvec4 is_wrong = min(wrong_bits, uvec4(1));
  const uint words = is_wrong.x | (is_wrong.y << 1) | (is_wrong.z << 2) | (is_wrong.w << 3);
  atomicAdd(block_counters[first + kWrongWords], bitCount(words));
  atomicMax(block_counters[first + kInvertedFirstWord], ~((index * kVectorWords) + findLSB(words)));
  atomicMax(block_counters[first + kEndWord], (index * kVectorWords) + findMSB(words) + 1);
  if (atomicAdd(block_counters[first + kWrongVectors], 1) < kBucketSamples) offer_sample(bucket, index, read);

  for (uint bits = wrong_bits.x | wrong_bits.y | wrong_bits.z | wrong_bits.w; bits != 0; bits &= bits - 1) {
    const uint bit = findLSB(bits);
    const uvec4 has_bit = (wrong_bits >> bit) & 1;
    atomicAdd(block_counters[first + bit], has_bit.x + has_bit.y + has_bit.z + has_bit.w);
  }
}
