// The arena leaves room for the driver, for the system and for later tests.
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

class ArenaRoom : public OnOneBackend {
 protected:
  Finished run_tests(const std::string& card, const std::string& probes, const std::string& arguments = "") {
    machine.files().write("suite.toml", "test = [" + probes + "]");
    return run("cache=128KiB," + card, "suite.toml " + arguments);
  }

  static std::vector<std::string> statuses(const Finished& done) {
    return transformed(done.device()["tests"], [](const Json& test) { return test["status"].get<std::string>(); });
  }
};

constexpr const char* kMarchAndLoads = "{probe = 'march'}, {probe = 'loads', length = '1ms'}";
constexpr const char* kSizesAndMarch = "{probe = 'sizes'}, {probe = 'march'}";

TEST_F(ArenaRoom, IsLeftWhereLessIsFreeThanReported) {
  const Finished done = run_tests("kernels=ptx,memory=6MiB,phantom=4MiB", kMarchAndLoads);
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device()["tested_bytes"], 4 * kMiB);
  EXPECT_THAT(statuses(done), Each("finished"));
}

TEST_F(ArenaRoom, IsMadeForATestOfTheChipWhereAllWasAskedFor) {
  const Finished done = run_tests("kernels=ptx,memory=4MiB", kMarchAndLoads, "--size 4MiB");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_THAT(statuses(done), Each("finished"));
}

TEST_F(ArenaRoom, ATestThatFindsNoneIsNoPass) {
  const Finished done = run("kernels=ptx,memory=4MiB,busy=4MiB", "chip --set length=1ms");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.problems(), HasSubstr("no memory left for the loads test"));
}

TEST_F(ArenaRoom, IsMadeForTheTestOfTheHostLink) {
  const Finished done = run_tests(
      "memory=256MiB", "{probe = 'host-link', time = '1ms'}, {probe = 'march', elements = 'any(w0); any(r0)'}");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_THAT(statuses(done), Each("finished"));
}

TEST_F(ArenaRoom, APageThatIsNotGivenBackEndsNoRun) {
  const Finished done = run_tests("memory=32MiB,shrinks=4MiB", kSizesAndMarch);
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_THAT(statuses(done), Each("finished"));
  EXPECT_THAT(done.device()["notes"].dump(), HasSubstr("was not given back"));

  const Finished much = run_tests("memory=32MiB,shrinks=8MiB", kSizesAndMarch);
  EXPECT_EQ(much.exit_code, 3);
  EXPECT_THAT(much.problems(), HasSubstr("another program took memory"));
  EXPECT_EQ(run_tests("memory=32MiB,shrinks=4MiB", kSizesAndMarch, "--size 30MiB").exit_code, 3);
}

}  // namespace
}  // namespace vramwalk::test
