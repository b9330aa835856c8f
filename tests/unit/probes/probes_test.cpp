#include <gmock/gmock.h>

#include "kernels/memory/formulas.h"
#include "probes/memory/march.h"
#include "probes/memory/rig/accesses.h"
#include "probes/memory/rig/curves.h"

namespace vramwalk {
namespace {

using ::testing::ElementsAre;
using ::testing::IsSupersetOf;

std::vector<std::optional<Pattern>> backgrounds(const std::string& keys) {
  return read_backgrounds(Settings("", parse_suite({"", "[[test]]\nprobe = 'pattern'\n" + keys}).tests[0]));
}

std::vector<u32> words_of(const std::optional<Pattern>& pattern, u64 offset, size_t count) {
  std::vector<u32> words(count);
  for (size_t i = 0; i < count; ++i) words[i] = word_at(pattern.value_or(Pattern{}), offset + (4 * i));
  return words;
}

TEST(Chases, PartAgainOnceTheyHaveMet) {
  constexpr u32 kPlaces = 1024;
  constexpr u32 kHops = 16 * kPlaces;
  Random random(1);
  const Pattern pattern = random_pattern(random);
  const auto path = [&] {
    const kernels::Order order = chase_over({0, u64{kPlaces} * 64}, 64, kHops, random).order;
    std::vector<u32> places;
    for (u32 word = order.key; places.size() < kHops; word = word_at(pattern, u64{places.back()} * 64))
      places.push_back(kernels::next_place(order, word, static_cast<u32>(places.size())));
    return places;
  };
  const std::vector<u32> first = path();
  const std::vector<u32> second = path();
  u32 meetings = 0;
  for (u32 hop = 0; hop < kHops; ++hop) meetings += first[hop] == second[hop] ? 1U : 0U;
  EXPECT_GT(meetings, 0U);
  EXPECT_LT(meetings, 3 * kHops / kPlaces);
}

TEST(Orders, ReachEveryElementExactlyOnce) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const u32 width = 1U << random.below(5);
    const u64 elements = 1 + (random.below(20000) >> random.below(12));
    const u64 stride = trial % 2 == 0 ? 0 : width * (1 + (random.below(30000) >> random.below(14)));
    const kernels::Order order = order_over(elements * width, width, stride, static_cast<u32>(random.next()));
    std::vector<int> visits(elements);
    for (u32 access = 0; access < order.accesses; ++access) {
      if (const u32 element = kernels::element_of(order, access); element < elements) ++visits[element];
    }
    ASSERT_EQ(std::ranges::count(visits, 1), elements) << "stride " << stride;
  }
}

TEST(Orders, OfAPermutationJumpFarAndDependOnTheKey) {
  const kernels::Order order = order_over(kGiB, 4, 0, 1);
  const kernels::Order other = order_over(kGiB, 4, 0, 1U << 20U);
  int near = 0;
  for (u32 access = 0; access < 10000; ++access) {
    const i64 element = kernels::element_of(order, access);
    near += std::abs(element - kernels::element_of(order, access + 1)) < 4096 ? 1 : 0;
    near += std::abs(element - kernels::element_of(other, access)) < 4096 ? 1 : 0;
  }
  EXPECT_LT(near, 10);
}

TEST(Backgrounds, AreWhatTheirNamesSay) {
  EXPECT_THAT(words_of(backgrounds("data = 'solid'").at(0), 12, 2), ElementsAre(0, 0));
  EXPECT_THAT(words_of(backgrounds("data = 'constant'\nvalue = 0xDEADBEEF").at(0), 12, 2),
              ElementsAre(0xdeadbeef, 0xdeadbeef));
  EXPECT_THAT(words_of(backgrounds("data = 'checkerboard'").at(0), 24, 4),
              ElementsAre(0x55555555, 0xaaaaaaaa, 0xaaaaaaaa, 0x55555555));
  EXPECT_THAT(words_of(backgrounds("data = 'address'").at(0), (4 * kGiB) - 4, 2), ElementsAre(0x3fffffff, 0x40000000));
  EXPECT_THAT(words_of(backgrounds("data = 'walking'").at(0), 120, 3), ElementsAre(1U << 30U, 1U << 31U, 1));
}

TEST(Backgrounds, WalkABitThroughEveryPositionOfAWord) {
  u32 seen = 0;
  for (const auto& pattern : backgrounds("data = 'walking'")) seen |= words_of(pattern, 1000, 1)[0];
  EXPECT_EQ(seen, kAllBits);
}

TEST(Backgrounds, ToggleEveryLineOnEachChannelWidth) {
  size_t width = 2;
  for (const auto& pattern : backgrounds("data = 'toggle'")) {
    const std::vector<u32> words = words_of(pattern, 0, 64);
    const auto bytes = std::as_bytes(std::span(words));
    for (size_t at = width; at < bytes.size(); ++at) ASSERT_EQ(bytes[at], ~bytes[at - width]) << width;
    width *= 2;
  }
  EXPECT_EQ(width, 64);
}

TEST(SizeSteps, StraddleEachBoundaryThatFits) {
  const std::vector<u64> steps = size_steps(20 * kGiB);
  for (const u64 boundary : {2 * kGiB, 3584 * kMiB, 4 * kGiB, 8 * kGiB, 16 * kGiB}) {
    EXPECT_THAT(steps, IsSupersetOf({boundary - (2 * kMiB), boundary + (4 * kKiB), boundary + (64 * kMiB)}));
  }
  EXPECT_EQ(*steps.rbegin(), 20 * kGiB);
  EXPECT_THAT(size_steps(6 * kMiB), ElementsAre(kMiB, 2 * kMiB, 4 * kMiB, 6 * kMiB));
}

}  // namespace
}  // namespace vramwalk
