// The kernels' source on the host, shaped as a GPU runs it, and the host's reading of their counters.
#include <gtest/gtest.h>

#include <bit>

#include "base/barrier.h"
#include "base/thread_pool.h"
#include "kernels/memory/dispatch.h"
#include "probes/memory/rig/accesses.h"
#include "probes/memory/rig/tally.h"

namespace vramwalk {
namespace {

using kernels::kVectorBytes;

// A block of several lanes, each a thread.
class LaneBlock : public kernels::HostBlock {
 public:
  static constexpr u32 kLanes = 8;

  struct Shared {
    Barrier meeting{kLanes};
    std::array<u32, size_t{kernels::kBuckets} * kernels::kBucketCounters> counters{};
    u64 sum = 0;
  };

  LaneBlock(Shared& shared, u32 block, u32 lane) : HostBlock(block), shared_(shared), lane_(lane) {}

  [[nodiscard]] u32 lane() const { return lane_; }
  [[nodiscard]] kernels::TileShare share(u32 tiles, u32 blocks) const { return {block(), tiles, blocks}; }
  void barrier() { shared_.meeting.arrive_and_wait(); }
  u32* local_counters() { return shared_.counters.data(); }
  static u32 add_local(u32* to, u32 value) { return add(to, value); }
  static void raise_local(u32* to, u32 value) { raise(to, value); }

  u64 sum(u64 value) {
    add(&shared_.sum, value);
    barrier();
    const u64 total = lane_ == 0 ? std::exchange(shared_.sum, 0) : 0;
    barrier();
    return total;
  }

 private:
  Shared& shared_;
  u32 lane_;
};

class Kernels : public ::testing::Test {
 protected:
  // Not a whole number of tiles, and past 64 GiB.
  static constexpr Range kRange{(70 * kGiB) + 4096, (70 * kGiB) + 4096 + (u64{5003} * kVectorBytes)};
  static constexpr size_t kWords = (kRange.end - kRange.begin) / 4;

  Kernels() { launch({.action = Action::fill_and_sum, .range = kRange, .pattern = pattern}); }

  Outcome launch(const Step& step) {
    constexpr u32 kBlocks = 3;
    totals = {};
    buckets = {};
    const kernels::WalkArguments arguments{
        step.range.begin,          step.pattern, step.order, step.flip, step.vectors(), bucket_shift_for(step),
        step.descending ? 1U : 0U, kBlocks};
    for (u32 index = 0; index < kBlocks; ++index) {
      LaneBlock::Shared shared;
      shared.counters.fill(0xdeadbeef);
      lanes.run([&](u32 lane) {
        LaneBlock block(shared, index, lane);
        kernels::run(step.action, block,
                     {reinterpret_cast<kernels::Vector*>(words.data()), nullptr, &totals, buckets.data()}, arguments);
      });
    }
    EXPECT_EQ(validate_totals(step, totals), "");
    Outcome outcome;
    outcome.checksum = totals.checksum;
    EXPECT_EQ(read_buckets(step, buckets, outcome), wrong_vectors_in(totals));
    return outcome;
  }

  [[nodiscard]] Step step(Action action) const { return {.action = action, .range = kRange, .pattern = pattern}; }
  [[nodiscard]] u32 expected(size_t word) const { return word_at(pattern, kRange.begin + (4 * word)); }

  Random random{1};
  Pattern pattern = random_pattern(random);
  std::vector<u32> words = std::vector<u32>(kWords);
  kernels::Totals totals{};
  std::array<kernels::ErrorBucket, kernels::kBuckets> buckets{};
  ThreadPool lanes{LaneBlock::kLanes};
};

TEST_F(Kernels, FillAndChecksumAgreeWithTheHost) {
  for (size_t word = 0; word < kWords; ++word) ASSERT_EQ(words[word], expected(word)) << word;
  u64 by_definition = 0;
  for (size_t word = 0; word < kWords; ++word)
    by_definition += u64{words[word]} * static_cast<u32>((2 * ((kRange.begin / 4) + word)) + 1);
  EXPECT_EQ(totals.checksum, by_definition);
  EXPECT_EQ(launch(step(Action::checksum)).checksum, by_definition);
  EXPECT_EQ(checksum_of(pattern, kRange), by_definition);
}

TEST_F(Kernels, ChecksumSeesPairedFlipsAndSwaps) {
  const u64 right = totals.checksum;
  const std::vector<u32> filled = words;
  for (int trial = 0; trial < 40; ++trial) {
    const size_t first = random.below(kWords - 8);
    const size_t second = first + 1 + random.below(7);
    const u32 bit = trial % 4 == 0 ? 1U << 31U : 1U << random.below(32);
    if (trial % 2 == 0) {
      words[first] ^= bit;
      words[second] ^= bit;
    } else {
      std::swap(words[first], words[second]);
    }
    EXPECT_NE(launch(step(Action::checksum)).checksum, right);
    words = filled;
  }
}

TEST_F(Kernels, RewriteInvertsAllButTheWrongVectorInEitherDirection) {
  for (const bool descending : {false, true}) {
    launch(step(Action::fill));
    words[4001] ^= 1U << 9U;
    const Outcome outcome = launch({Action::rewrite, kRange, pattern, kAllBits, descending});
    ASSERT_EQ(outcome.errors.size(), 1);
    EXPECT_EQ(outcome.errors[0].range, (Range{kRange.begin + 16004, kRange.begin + 16008}));
    EXPECT_EQ(outcome.errors[0].bits(), std::vector<u32>{9});
    words[4001] ^= 1U << 9U;
    for (size_t word = 0; word < kWords; ++word)
      ASSERT_EQ(words[word], word / 4 == 1000 ? expected(word) : ~expected(word)) << word;
  }
}

TEST_F(Kernels, CountsAreExactAtAnyErrorRate) {
  for (const u64 one_in : {5000U, 200U, 7U, 1U}) {
    launch(step(Action::fill));
    std::vector<BadRange> planted;
    for (size_t word = 0; word < kWords; ++word) {
      if (random.below(one_in) != 0 && word + 1 != kWords) continue;
      words[word] ^= static_cast<u32>(random.next()) | 1U << random.below(32);
      planted.push_back(BadRange::of_word({kRange.begin + (4 * word), expected(word), words[word]}));
    }
    const BadRange truth = merge_bad_ranges(planted, 1).front();
    const BadRange found = merge_bad_ranges(launch(step(Action::check)).errors, 1).front();
    EXPECT_EQ(found.errors, truth.errors);
    EXPECT_EQ(found.bit_errors, truth.bit_errors);
    EXPECT_EQ(found.range, truth.range);
  }
}

TEST_F(Kernels, EveryWidthAndOrderWritesAndSumsTheSameBytes) {
  const u64 checksum = totals.checksum;
  const std::vector<u32> filled = words;
  for (const u32 width : {1U, 2U, 4U, 8U, 16U}) {
    for (const u32 stride : {0U, width, 20 * width}) {
      words.assign(kWords, 0);
      Step access = step(Action::scatter);
      access.order = order_over(kRange.size(), width, stride, 7);
      EXPECT_EQ(launch(access).checksum, checksum);
      EXPECT_EQ(words, filled) << "width " << width << ", stride " << stride;
      access.action = Action::gather;
      EXPECT_EQ(launch(access).checksum, checksum);
    }
  }
}

TEST_F(Kernels, NoFlippedBitInTheTotalsGoesUnnoticed) {
  words[9] ^= 1U;
  for (const Action action : {Action::check, Action::checksum}) {
    launch(step(action));
    for (size_t bit = 0; bit < 8 * sizeof totals; ++bit) {
      auto fields = std::bit_cast<std::array<u64, 3>>(totals);
      fields[bit / 64] ^= u64{1} << (bit % 64);
      EXPECT_NE(validate_totals(step(action), std::bit_cast<kernels::Totals>(fields)), "") << bit;
    }
  }
}

TEST_F(Kernels, NoFlippedBitInACellBlamesAnotherWord) {
  words[9] ^= 1U << 4U;
  launch(step(Action::check));
  for (size_t bit = 0; bit < 16 * sizeof(kernels::ErrorBucket); ++bit) {
    auto damaged = buckets;
    std::as_writable_bytes(std::span(damaged))[bit / 8] ^= static_cast<std::byte>(1U << (bit % 8));
    Outcome outcome;
    read_buckets(step(Action::check), damaged, outcome);
    for (const BadRange& bad : outcome.errors) {
      ASSERT_EQ(bad.range, (Range{kRange.begin + 36, kRange.begin + 40})) << bit;
      ASSERT_EQ(bad.bits(), std::vector<u32>{4}) << bit;
    }
  }
}

TEST(Pattern, GivesBackItsOffsetInEitherPolarity) {
  Random random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const Pattern pattern = random_pattern(random);
    const u64 offset = round_down(random.below(64 * kTiB) >> random.below(40), kVectorBytes);
    Words vector = vector_at(trial % 2 == 0 ? pattern : flipped(pattern), offset);
    ASSERT_EQ(offset_of(pattern, vector), offset);
    vector[random.below(4)] ^= 1U << random.below(32);
    ASSERT_EQ(offset_of(pattern, vector), std::nullopt);
  }
}

TEST(Pattern, TogglesEveryBitAboutHalfOfTheTime) {
  Random random(4);
  const Pattern pattern = random_pattern(random);
  constexpr u64 kSamples = 8192;
  for (const u64 stride : {u64{4}, u64{16}, u64{32}, u64{4096}}) {
    std::array<u64, 32> toggles{};
    for (u64 at = 0; at < 4 * kSamples; at += 4) {
      const u32 changed = word_at(pattern, at) ^ word_at(pattern, at + stride);
      for (u32 bit = 0; bit < 32; ++bit) toggles[bit] += (changed >> bit) & 1U;
    }
    for (const u64 count : toggles) EXPECT_NEAR(ratio(count, kSamples), 0.5, 0.3) << "stride " << stride;
  }
}

}  // namespace
}  // namespace vramwalk
