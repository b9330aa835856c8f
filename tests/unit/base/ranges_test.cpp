#include <gtest/gtest.h>

#include <bitset>

#include "base/random.h"
#include "model/bad_range.h"
#include "probes/memory/rig/recent_touches.h"

namespace vramwalk {
namespace {

BadRange word(u64 offset, u32 bit, Signature signature) {
  BadRange bad = BadRange::of_word({offset, 0, 1U << bit});
  bad.signature = signature;
  return bad;
}

TEST(RangeSet, AgreesWithABitmap) {
  Random random(1);
  RangeSet set;
  std::bitset<200> bitmap;
  for (int trial = 0; trial < 2000; ++trial) {
    const u64 begin = random.below(180);
    const Range range{begin, begin + random.below(20)};
    const bool add = random.below(2) == 0;
    add ? set.add(range) : set.remove(range);
    for (u64 at = range.begin; at < range.end; ++at) bitmap[at] = add;
    ASSERT_EQ(set.bytes(), bitmap.count());
    for (size_t i = 1; i < set.ranges().size(); ++i) ASSERT_LT(set.ranges()[i - 1].end, set.ranges()[i].begin);
  }
}

TEST(BadRanges, JoinOnlyWhatLooksLikeOneDefect) {
  const auto count = [](const BadRange& a, const BadRange& b) { return merge_bad_ranges({a, b}).size(); };
  EXPECT_EQ(count(word(0, 5, Signature::stuck), word(0, 5, Signature::stuck)), 1);
  EXPECT_EQ(count(word(0, 5, Signature::stuck), word(4, 6, Signature::stuck)), 1);
  EXPECT_EQ(count(word(0, 5, Signature::stuck), word(8, 5, Signature::stuck)), 2);
  EXPECT_EQ(count(word(0, 5, Signature::stuck), word(4, 5, Signature::disturbed)), 2);
  EXPECT_EQ(count(word(0, 5, Signature::transient), word(kMiB, 5, Signature::transient)), 1);
  EXPECT_EQ(count(word(0, 5, Signature::transient), word(kMiB, 6, Signature::transient)), 2);
  EXPECT_EQ(count(word(0, 5, Signature::transient), word(2 * kMiB, 5, Signature::transient)), 2);
}

TEST(BadRanges, KeepEveryErrorWithinTheLimit) {
  Random random(2);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<BadRange> words;
    std::array<u64, 32> bit_errors{};
    for (u64 count = 1 + random.below(300); count > 0; --count) {
      const auto bit = static_cast<u32>(random.below(32));
      words.push_back(word(4 * random.below(kGiB >> random.below(24)), bit, static_cast<Signature>(random.below(4))));
      ++bit_errors[bit];
    }
    const size_t limit = 4 + random.below(40);
    const std::vector<BadRange> merged = merge_bad_ranges(words, limit);
    ASSERT_LE(merged.size(), limit);
    u64 errors = 0;
    for (const BadRange& bad : merged) {
      errors += bad.errors;
      for (u32 bit = 0; bit < 32; ++bit) bit_errors[bit] -= bad.bit_errors[bit];
      ASSERT_LE(bad.samples.size(), kMaxRangeSamples);
      for (const Sample& sample : bad.samples) ASSERT_TRUE(bad.range.contains(sample.offset));
    }
    EXPECT_EQ(errors, words.size());
    EXPECT_EQ(bit_errors, (std::array<u64, 32>{}));
    for (const BadRange& one : words) {
      ASSERT_TRUE(std::ranges::any_of(merged, [&](const BadRange& bad) {
        return bad.signature == one.signature && bad.range.contains(one.range.begin);
      }));
    }
  }
}

TEST(RecentTouches, ForgetARangeOnlyAfterEnoughOtherBytes) {
  RecentTouches recent(100);
  recent.record_stream({0, 10});
  for (int again = 0; again < 5; ++again) recent.record_stream({100, 160});
  recent.record_sparse_access({1000, 9000});
  EXPECT_TRUE(recent.may_be_cached({9, 20})) << "repeated and grazed bytes push nothing out";
  recent.record_stream({160, 200});
  EXPECT_FALSE(recent.may_be_cached({0, 100}));
  EXPECT_TRUE(recent.may_be_cached({2000, 2001}));
  recent.record_stream({200, 260});
  EXPECT_FALSE(recent.may_be_cached({2000, 2001}));
}

}  // namespace
}  // namespace vramwalk
