// The shipped PTX, interpreted over a simulated card's memory.
#include "end_to_end/machine.h"
#include "model/launch_shape.h"

namespace vramwalk::test {
namespace {

class ShippedPtxRun : public OnMachine {
 protected:
  Finished run(const std::string& defects, const std::string& arguments = "") {
    machine.install("cuda", "kernels=ptx,memory=10MiB,cache=128KiB," + defects);
    Finished done = machine.vramwalk("run --json --seed 1 " + arguments);
    EXPECT_EQ(done.device()["image"], "ptx") << done.output;
    return done;
  }
};

TEST_F(ShippedPtxRun, PassesAHealthyCard) {
  const Finished done = run("");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device()["tested_bytes"], 8 * kMiB);
}

TEST_F(ShippedPtxRun, NarrowsAFault) {
  const Finished done = run("trap=5MiB", "--test march");
  ASSERT_EQ(done.findings().size(), 1) << done.output;
  EXPECT_EQ(done.findings()[0]["kind"], "fault");
  EXPECT_EQ(range_of(done.findings()[0]), (Range{4 * kMiB, 6 * kMiB}));
}

TEST_F(ShippedPtxRun, LocatesASlowRange) {
  const Finished done = run("slow=4MiB-6MiB:0.2");
  EXPECT_EQ(done.exit_code, 4);
  ASSERT_EQ(done.findings().size(), 1) << done.output;
  EXPECT_EQ(range_of(done.findings()[0]), (Range{4 * kMiB, 6 * kMiB}));
}

TEST_F(ShippedPtxRun, CountsExactlyWhereEveryWordIsWrong) {
  machine.files().write(
      "ones.toml",
      "test = [{probe = 'pattern', data = 'constant', value = 0xffffffff, elements = 'any(w0); any(r0)'}]");
  const Finished done = run("zeros=1MiB-1280KiB", "ones.toml --size 2MiB");
  ASSERT_EQ(done.findings().size(), 1) << done.output;
  EXPECT_EQ(range_of(done.findings()[0]), (Range{kMiB, 1280 * kKiB}));
  EXPECT_EQ(done.findings()[0]["bits"].size(), 32);
  EXPECT_EQ(done.findings()[0]["errors"].get<u64>() % (256 * kKiB / 4), 0);
}

class ShippedPtxShape : public ShippedPtxRun, public ::testing::WithParamInterface<LaunchShape> {
 protected:
  Finished run_in_shape(const std::string& defects, const std::string& arguments) {
    Finished done = run(defects, arguments + " --shape " + std::string(GetParam().name));
    EXPECT_EQ(done.device()["launch_shape"], GetParam().name);
    return done;
  }
};
INSTANTIATE_TEST_SUITE_P(Each, ShippedPtxShape, ::testing::ValuesIn(kLaunchShapes));

TEST_P(ShippedPtxShape, PassesAHealthyCard) { EXPECT_EQ(run_in_shape("", "--size 1MiB").exit_code, 0); }

TEST_P(ShippedPtxShape, LocatesAStuckBitToTheWordUnderAPlainPattern) {
  // In a short launch, at the far end of a tile.
  const u64 word = (224 * kKiB) - 4;
  const Finished done = run_in_shape("stuck=" + std::to_string(word) + ":5:1", "standard --test solid --size 260KiB");
  ASSERT_EQ(done.findings().size(), 1) << done.output;
  EXPECT_EQ(range_of(done.findings()[0]), (Range{word, word + 4}));
  EXPECT_EQ(done.findings()[0]["bits"], Json::array({5}));
  EXPECT_EQ(done.findings()[0]["signature"], "stuck");
}

// A bit that rises sets one 1 MiB above it, in the same launch. Only a pass upwards writes the first before it reads
// the second.
TEST_P(ShippedPtxShape, KeepsTheDirectionOfAMarch) {
  for (const auto& [direction, exit_code] : {std::pair{"up", 1}, {"down", 0}}) {
    machine.files().write("march.toml",
                          std::string("test = [{probe = 'march', data = 'constant', value = 0, elements = 'up(w0); ") +
                              direction + "(r0,w1)'}]");
    EXPECT_EQ(run_in_shape("couple=2560KiB:3:3584KiB", "march.toml").exit_code, exit_code) << direction;
  }
}

}  // namespace
}  // namespace vramwalk::test
