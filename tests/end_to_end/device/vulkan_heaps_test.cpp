// How much of a card Vulkan reaches, in all and in one buffer.
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

class VulkanHeaps : public OnMachine {
 protected:
  Finished run(const std::string& card, const std::string& arguments = "") {
    machine.install("vulkan", card);
    return machine.vramwalk("run --json " + arguments);
  }
};

TEST_F(VulkanHeaps, TheWindowOfACardWithoutResizableBarIsCountedAndTested) {
  // With a display, as much stays free as the window has.
  const std::string card = "vendor=amd,discrete,memory=560MiB,window=256MiB";
  const Finished done = run(card + ",stuck=400MiB:3:1", "--test march");
  EXPECT_EQ(done.device()["memory_bytes"], 560 * kMiB);
  EXPECT_EQ(done.device()["tested_bytes"], 270 * kMiB);
  EXPECT_THAT(kinds_in(done.device()), ::testing::ElementsAre("corruption"));
}

TEST_F(VulkanHeaps, BothAreTakenAgainWhereTheBudgetLags) {
  const Finished done =
      run("vendor=amd,discrete,memory=320MiB,window=16MiB,lag=200ms", "sizes --test sizes --min-coverage 1%");
  EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
}

TEST_F(VulkanHeaps, AnIntegratedGpuGoesOnInTheHostsHeap) {
  machine.files().write("root/proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable: 9000000 kB\n");
  const std::string gpu = "vendor=amd,memory=640MiB,window=64MiB";
  const Finished done = run(gpu + ",stuck=200MiB:3:1", "--test march");
  EXPECT_EQ(done.device()["memory_bytes"], 640 * kMiB);
  EXPECT_GT(done.device()["tested_bytes"], 256 * kMiB);
  EXPECT_THAT(kinds_in(done.device()), ::testing::ElementsAre("corruption"));
  EXPECT_EQ(done.problems(), "[]");
}

TEST_F(VulkanHeaps, OneBufferCrossesTheBoundaryOfAGtx970) {
  const Finished done = run("discrete,memory=3968MiB,largest=4GiB", "boundary --set at=3584MiB --size 3650MiB");
  EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
  const auto is_across = [](const Json& cell) { return cell["bytes"] > 3584 * kMiB && cell["status"] == "right"; };
  EXPECT_GE(std::ranges::count_if(done.device()["grid"], is_across), 5);
}

}  // namespace
}  // namespace vramwalk::test
