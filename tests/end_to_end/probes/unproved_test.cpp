// Whatever proves neither a pass nor a failure is incomplete.
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;

class Unproved : public OnEachBackend {
 protected:
  static void expect_incomplete(const Finished& done, const char* why) {
    EXPECT_EQ(done.exit_code, 3);
    EXPECT_EQ(done.json["verdict"], "incomplete");
    EXPECT_EQ(done.findings(), Json::array());
    EXPECT_THAT(done.problems(), HasSubstr(why));
  }

  static std::string entry_point(const char* cuda, const char* hip) {
    return std::string(GetParam()) == "cuda" ? cuda : hip;
  }
};
ON_EACH_BACKEND(Unproved);

TEST_P(Unproved, KernelsThatDoNothing) {
  const Finished done = run("kernels=dead");
  expect_incomplete(done, "did nothing");
  EXPECT_EQ(done.device()["tested_bytes"], 0);
}

TEST_P(Unproved, KernelsThatGoWrong) {
  expect_incomplete(run("kernels=short"), "counted");
  expect_incomplete(run("kernels=blind"), "planted");
  expect_incomplete(run("kernels=other-pattern"), "another pattern");
  expect_incomplete(run("kernels=paranoid"), "cannot confirm");
  expect_incomplete(run("kernels=other-sum", "curves"), "the kernels for the curves");
}

TEST_P(Unproved, ACardThatIsMostlyTaken) {
  expect_incomplete(run("memory=128MiB,busy=96MiB"), "other programs hold 75% of the card");
  expect_incomplete(run("memory=128MiB,busy=96MiB", "--min-coverage 50%"), "23.4% of the card");
  EXPECT_EQ(run("memory=128MiB,busy=96MiB", "--min-coverage 20%").exit_code, 0);
  expect_incomplete(run("memory=128MiB,busy=96MiB", "--size 64MiB"), "only 32 MiB of the 64 MiB");
  expect_incomplete(run("memory=128MiB,busy=96MiB", "--range 16MiB-64MiB"), "--range ends beyond");
  expect_incomplete(run("memory=128MiB,busy=96MiB", "--range 40MiB-64MiB"), "--range begins beyond");
  expect_incomplete(run("memory=128MiB,busy=128MiB"), "no free memory");
  expect_incomplete(run("memory=128MiB,display"), "256 MiB must stay free");
}

TEST_P(Unproved, TooLittleMemoryToGetPastTheCache) {
  expect_incomplete(run("memory=32MiB,cache=16MiB"), "flush a cache");
}

TEST_P(Unproved, AnApiError) {
  const std::string launch = entry_point("cuLaunchKernel", "hipModuleLaunchKernel");
  expect_incomplete(run("call=" + launch + ":701"), "error 701");
  expect_incomplete(run("call=" + launch + ":719"), "error 719");
  expect_incomplete(run("call=" + entry_point("cuModuleLoadData", "hipModuleLoadData") + ":209"), "does not load");
}

TEST_P(Unproved, AWorkerKilledFromOutside) { expect_incomplete(run("kill=20MiB"), "signal 9"); }

TEST_P(Unproved, AnAbortWithNothingInFlight) {
  expect_incomplete(run("call=" + entry_point("cuMemGetInfo_v2", "hipMemGetInfo") + ":crash"), "signal 6");
}

TEST_P(Unproved, SilenceDuringSetUpIsNoHang) {
  const std::string card = "call=" + entry_point("cuModuleLoadData", "hipModuleLoadData") + ":hang";
  expect_incomplete(run(card, "--hang-timeout 100ms --setup-timeout 2s"), "did not answer");
}

}  // namespace
}  // namespace vramwalk::test
