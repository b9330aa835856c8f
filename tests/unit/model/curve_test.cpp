#include "model/curve.h"

#include <gmock/gmock.h>

#include "base/random.h"

namespace vramwalk {
namespace {

using ::testing::ElementsAre;

std::vector<u64> ends_of(const std::vector<CurvePoint>& curve, const std::vector<ClaimedCache>& claimed = {}) {
  return transformed(find_levels(curve, claimed), &CurvePoint::bytes);
}

// `levels` ends with the memory. Each latency is up to 3% off.
std::vector<CurvePoint> curve_of(const std::vector<CurvePoint>& levels, u64 seed) {
  Random random(seed);
  std::vector<CurvePoint> curve;
  for (u64 power = 4 * kKiB; power <= 2 * kGiB; power *= 2) {
    for (const u64 bytes : {power, power + (power / 2)}) {
      CurvePoint point{bytes, levels.front().gbps, levels.front().latency_ns};
      for (size_t level = 0; level + 1 < levels.size() && levels[level].bytes < bytes; ++level) {
        point.gbps = levels[level + 1].gbps;
        point.latency_ns +=
            (levels[level + 1].latency_ns - levels[level].latency_ns) * (1 - ratio(levels[level].bytes, bytes));
      }
      point.latency_ns *= 1 + ratio(random.below(300), 10'000);
      curve.push_back(point);
    }
  }
  return curve;
}

TEST(CacheLevels, AreThoseOfAMeasuredProcessor) {
  // Two threads of an AMD EPYC, in a virtual machine that shares its last cache with others.
  const std::vector<CurvePoint> measured{
      {4096, 238, 3.15},       {8192, 248, 3.2},        {12288, 246, 3.18},      {16384, 241, 3.17},
      {24576, 252, 3.15},      {32768, 252, 3.18},      {49152, 241, 3.18},      {65536, 252, 3.76},
      {98304, 242, 4.44},      {131072, 243, 4.8},      {196608, 243, 5.15},     {262144, 242, 5.35},
      {393216, 245, 5.47},     {524288, 231, 5.91},     {786432, 240, 6.43},     {1048576, 238, 6.82},
      {1572864, 214, 9.7},     {2097152, 198, 11.02},   {3145728, 200, 12.76},   {4194304, 185, 13.98},
      {6291456, 182, 14.83},   {8388608, 194, 15.14},   {12582912, 185, 15.85},  {16777216, 202, 17.15},
      {25165824, 165, 24.38},  {33554432, 103, 60.39},  {50331648, 59, 101.03},  {67108864, 57, 102.29},
      {100663296, 54, 129.19}, {134217728, 55, 136.03}, {201326592, 51, 144.62}, {268435456, 53, 150.75},
      {402653184, 52, 158.52}, {536870912, 52, 161.08}};
  EXPECT_THAT(ends_of(measured, {{1, 48 * kKiB}, {2, kMiB}, {3, 32 * kMiB}}), ElementsAre(48 * kKiB, kMiB, 24 * kMiB));
}

TEST(CacheLevels, AreFoundWithoutAnyClaim) {
  for (u64 seed = 0; seed < 5; ++seed) {
    const std::vector<CurvePoint> four{
        {16 * kKiB, 20000, 30}, {128 * kKiB, 9000, 55}, {4 * kMiB, 4000, 90}, {128 * kMiB, 1800, 150}, {0, 500, 260}};
    EXPECT_THAT(ends_of(curve_of(four, seed)), ElementsAre(16 * kKiB, 128 * kKiB, 4 * kMiB, 128 * kMiB));
    EXPECT_THAT(ends_of(curve_of({{0, 500, 260}}, seed)), ::testing::IsEmpty());
  }
}

TEST(CacheLevels, EndAtTheSteepestOfSeveralSteps) {
  const auto ends_with = [](double between_ns) {
    return ends_of(curve_of({{kMiB, 240, 6}, {12 * kMiB, 200, 16}, {48 * kMiB, 90, between_ns}, {0, 50, 170}}, 1),
                   {{2, kMiB}, {3, 32 * kMiB}});
  };
  EXPECT_THAT(ends_with(110), ElementsAre(kMiB, 12 * kMiB));
  EXPECT_THAT(ends_with(25), ElementsAre(kMiB, 48 * kMiB));
}

TEST(CacheLevels, LeaveOutARiseInLatencyAlone) {
  const std::vector<CurvePoint> levels{{8 * kMiB, 4000, 150}, {64 * kMiB, 1500, 400}, {0, 1500, 650}};
  EXPECT_THAT(ends_of(curve_of(levels, 1), {{2, 8 * kMiB}}), ElementsAre(8 * kMiB));
}

TEST(CacheLevels, AreMatchedWithTheDriversClaims) {
  const auto levels_of = [](const std::vector<u64>& ends, const std::vector<ClaimedCache>& claimed) {
    return transformed(match_claims(ends, claimed), [](const auto& claim) { return claim ? claim->level : 0; });
  };
  EXPECT_THAT(levels_of({192 * kKiB, 24 * kMiB}, {{2, 50 * kMiB}}), ElementsAre(0, 2));
  EXPECT_THAT(levels_of({192 * kKiB}, {{2, 50 * kMiB}}), ElementsAre(0));
  EXPECT_THAT(levels_of({kMiB, 4 * kMiB}, {{2, kMiB}, {3, 32 * kMiB}}), ElementsAre(2, 3)) << "others hold most of it";
}

}  // namespace
}  // namespace vramwalk
