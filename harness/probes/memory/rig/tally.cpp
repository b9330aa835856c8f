#include "probes/memory/rig/tally.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <numeric>

namespace vramwalk {
namespace {

using kernels::ErrorBucket;
using kernels::kBucketSamples;
using kernels::kVectorBytes;
using kernels::kVectorWords;
using kernels::kWordBytes;

std::optional<BadRange> counted_errors(const Step& step, const ErrorBucket& bucket, Range extent) {
  BadRange bad;
  bad.range = {step.range.begin + (u64{~bucket.counters[kernels::kInvertedFirstWord]} * kWordBytes),
               step.range.begin + (u64{bucket.counters[kernels::kEndWord]} * kWordBytes)};
  bad.errors = bucket.counters[kernels::kWrongWords];
  bad.scattered = true;
  // Not the samples, which crowd at the start of a bucket and so would have its period.
  bad.positions = {bad.range.begin, bad.range.end - kWordBytes};
  std::copy_n(std::begin(bucket.counters), bad.bit_errors.size(), bad.bit_errors.begin());

  const u64 vectors = bucket.counters[kernels::kWrongVectors];
  const bool consistent = !bad.range.empty() && bad.range.clipped_to(extent) == bad.range && vectors <= bad.errors &&
                          bad.errors <= std::min(vectors * kVectorWords, bad.range.size() / kWordBytes) &&
                          std::ranges::max(bad.bit_errors) <= bad.errors &&
                          std::reduce(bad.bit_errors.begin(), bad.bit_errors.end()) >= bad.errors &&
                          bucket.samples_claimed >= std::min<u64>(vectors, kBucketSamples);
  return consistent ? std::optional(bad) : std::nullopt;
}

u64 offset_of(const Step& step, const kernels::VectorSample& record) {
  return step.range.begin + (u64{record.index} * kVectorBytes);
}

// Each sample must be wrong by the host's own reckoning, and agree with the counters.
std::optional<std::vector<Sample>> sampled_words(const Step& step, std::span<const kernels::VectorSample> records,
                                                 const BadRange& counted) {
  std::vector<Sample> samples;
  for (const kernels::VectorSample& record : records) {
    const u64 offset = offset_of(step, record);
    const Words read = std::to_array(record.read);
    const auto unit = record.unit < kernels::kUnitLimit ? std::optional(record.unit) : std::nullopt;
    const Words expected = vector_at(step.pattern, offset);
    if (read == expected) return std::nullopt;
    for (u64 word = 0; word < kVectorWords; ++word) {
      const Sample sample{offset + (word * kWordBytes), expected[word], read[word], std::nullopt, unit};
      const u32 wrong_bits = sample.expected ^ sample.read;
      if (wrong_bits == 0) continue;
      if (!counted.range.contains(sample.offset) || (wrong_bits & ~counted.bit_mask()) != 0) return std::nullopt;
      samples.push_back(sample);
    }
  }
  return samples;
}

bool read_bucket(const Step& step, const ErrorBucket& bucket, Range extent, Outcome& outcome) {
  auto counted = counted_errors(step, bucket, extent);
  if (!counted) return false;
  const u32 wrong_vectors = bucket.counters[kernels::kWrongVectors];
  const auto records = std::span(bucket.samples).first(std::min(wrong_vectors, kBucketSamples));
  std::map<u64, Words> vectors;
  for (const auto& record : records) vectors[offset_of(step, record)] = std::to_array(record.read);
  const auto samples = sampled_words(step, records, *counted);
  if (!samples || vectors.size() != records.size()) return false;

  if (wrong_vectors > kBucketSamples) {
    for (const Sample& sample : *samples) counted->add_sample(sample);
    outcome.errors.push_back(*counted);
  } else {
    // Every error is on record, so each word can stand alone.
    const std::vector<BadRange> words = transformed(*samples, BadRange::of_word);
    const BadRange sum = merge_bad_ranges(words, 1).front();
    if (sum.range != counted->range || sum.errors != counted->errors || sum.bit_errors != counted->bit_errors)
      return false;
    extend(outcome.errors, words);
  }
  outcome.wrong_vectors.merge(vectors);
  return true;
}

}  // namespace

// A tile lies within one bucket, whatever the launch's shape.
u32 bucket_shift_for(const Step& step) {
  const u32 per_bucket = (step.vectors() + kernels::kBuckets - 1) / kernels::kBuckets;
  return static_cast<u32>(std::countr_zero(std::bit_ceil(std::max(per_bucket, kernels::kLargestTileVectors))));
}

u32 wrong_vectors_in(const kernels::Totals& totals) { return static_cast<u32>(totals.counts >> kernels::kWordBits); }

std::string validate_totals(const Step& step, const kernels::Totals& totals) {
  if (totals.counts == 0) return "a launch reported success but did nothing";
  const u64 visited = u64{static_cast<u32>(totals.counts)} + wrong_vectors_in(totals);
  if (visited != step.visits()) return fmt::format("a launch of {} accesses counted {}", step.visits(), visited);
  const bool may_count_wrong = step.compares() || step.action == Action::compute;
  if (totals.checksum + totals.negated_checksum != 0 || (!may_count_wrong && wrong_vectors_in(totals) != 0))
    return "a launch's counters contradict each other";
  return "";
}

void write_on_host(const Pattern& pattern, u64 offset, std::span<std::byte> bytes) {
  for (u64 at = 0; at < bytes.size(); at += kVectorBytes)
    std::memcpy(&bytes[at], vector_at(pattern, offset + at).data(), kVectorBytes);
}

void compare_on_host(const Pattern& pattern, u64 offset, std::span<const std::byte> bytes, Outcome& outcome) {
  outcome.crossed_link = true;
  for (u64 at = 0; at < bytes.size(); at += kVectorBytes) {
    const Words expected = vector_at(pattern, offset + at);
    Words read{};
    std::memcpy(read.data(), &bytes[at], sizeof read);
    if (read == expected) continue;
    outcome.clean = false;
    for (u64 word = 0; word < kVectorWords; ++word) {
      if (read[word] != expected[word])
        outcome.errors.push_back(BadRange::of_word({offset + at + (word * kWordBytes), expected[word], read[word]}));
    }
    if (outcome.errors.size() > 4 * kMaxBadRanges) outcome.errors = merge_bad_ranges(std::move(outcome.errors));
  }
}

u64 read_buckets(const Step& step, std::span<const ErrorBucket> buckets, Outcome& outcome) {
  const u64 bucket_bytes = u64{kVectorBytes} << bucket_shift_for(step);
  u64 located = 0;
  u64 begin = step.range.begin;
  for (const ErrorBucket& bucket : buckets) {
    const u32 wrong_vectors = bucket.counters[kernels::kWrongVectors];
    if (wrong_vectors != 0 &&
        read_bucket(step, bucket, step.range.clipped_to({begin, begin + bucket_bytes}), outcome)) {
      located += wrong_vectors;
    }
    begin += bucket_bytes;
  }
  return located;
}

}  // namespace vramwalk
