#include "probes/memory/rig/tuning.h"

#include <gtest/gtest.h>

namespace vramwalk {
namespace {

KernelTimes times_of(double fill, double check, double rewrite) {
  return {{Action::fill, {fill, fill}}, {Action::check, {check, check}}, {Action::rewrite, {rewrite, rewrite}}};
}

// These are an H200's microseconds. The last shape leads the third by 6% in `check`, and by about 3% in their sum.
TEST(Tuning, ChoosesAlikeWhereOnlyTheSumIsACloseCall) {
  for (const double rewrite : {4257 * 0.99, 4257 * 1.01}) {
    EXPECT_EQ(fastest_of({times_of(1987, 1912, 4590), times_of(1966, 1899, 4534), times_of(1986, 2007, 4261),
                          times_of(1890, 1890, rewrite)})
                  .name,
              "tiled-loads-8");
  }
}

TEST(Tuning, TakesNoGainInOneKernelThatCostsMoreInAnother) {
  const KernelTimes traded = times_of(90, 100, 220);
  EXPECT_EQ(fastest_of({times_of(100, 100, 200), traded, traded, traded}).name, "default");
}

}  // namespace
}  // namespace vramwalk
