// Memory that is not simply a whole card's own: a desktop's share, spill to the host, carve-outs and partitions.
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

class MemoryKinds : public OnMachine {
 protected:
  void install_amd(const std::string& card, u64 total_bytes, u64 used_bytes = 0) {
    machine.install("hip6", "cache=256KiB," + card);
    machine.put_amd_attribute("mem_info_vram_total", std::to_string(total_bytes));
    machine.put_amd_attribute("mem_info_vram_used", std::to_string(used_bytes));
    machine.put_amd_attribute("mem_info_gtt_used", std::to_string(kMiB));
  }

  void leave_host(u64 bytes) {
    machine.files().write("root/proc/meminfo",
                          "MemTotal: 1000000 kB\nMemAvailable: " + std::to_string(bytes / kKiB) + " kB\n");
  }

  Finished run(const std::string& arguments = "") { return machine.vramwalk("run --json " + arguments); }

  Finished run_while_host_gains(u64 bytes) {
    return machine.run_while([&] { machine.put_amd_attribute("mem_info_gtt_used", std::to_string(kMiB + bytes)); });
  }
};

TEST_F(MemoryKinds, WhatADesktopHoldsIsNotTakenThoughHipOffersIt) {
  install_amd("memory=64MiB", 64 * kMiB, 20 * kMiB);
  EXPECT_EQ(run().device()["tested_bytes"], 42 * kMiB);
}

TEST_F(MemoryKinds, MemoryThatIsStillBeingWipedIsWaitedFor) {
  install_amd("memory=64MiB", 64 * kMiB);
  // The first reader finds 40 MiB in use, and every later one none.
  const Finished done = machine.shell(
      "used=root/sys/bus/pci/devices/0000:41:00.0/mem_info_vram_used; mv $used later; mkfifo $used; "
      "{ mv later $used; echo 41943040; } >$used & '" BUILD_FOLDER "/vramwalk' run --json");
  EXPECT_EQ(done.device()["tested_bytes"], 62 * kMiB);
}

TEST_F(MemoryKinds, AKernelThatTellsHipNoFreeMemoryIsNoObstacle) {
  machine.install("hip6", "memory=32MiB,cache=256KiB,busy=8MiB,call=hipMemGetInfo:1");
  const Finished done = run();
  EXPECT_EQ(done.exit_code, 0) << done.problems();
  EXPECT_EQ(done.device()["tested_bytes"], 22 * kMiB) << "all that is free, but for the driver's sliver";
}

TEST_F(MemoryKinds, SpillOnAmdgpuLeavesTheTestedBytes) {
  install_amd("memory=32MiB,slow=14MiB-32MiB:0.1", 32 * kMiB);
  const Finished slow = run_while_host_gains(16 * kMiB);
  EXPECT_EQ(slow.exit_code, 3);
  EXPECT_THAT(slow.findings(), IsEmpty());
  EXPECT_THAT(slow.problems(), HasSubstr("has spilled"));
  EXPECT_EQ(range_of(slow.device()["tested_ranges"].back()), (Range{0, 12 * kMiB}));

  install_amd("memory=32MiB", 32 * kMiB);
  const Finished unplaced = run_while_host_gains(16 * kMiB);
  EXPECT_EQ(unplaced.exit_code, 3);
  EXPECT_EQ(unplaced.device()["tested_bytes"], 14 * kMiB);
  EXPECT_EQ(unplaced.device()["spilled_bytes"], 16 * kMiB);
}

TEST_F(MemoryKinds, ASmallRiseInHostMemoryIsAnotherProgramsOwn) {
  install_amd("memory=32MiB", 32 * kMiB);
  EXPECT_EQ(run_while_host_gains(2 * kMiB).exit_code, 0);
}

TEST_F(MemoryKinds, SoIsAnyRiseWhileTheKernelSaysThatAllOfOursIsOnTheCard) {
  install_amd("memory=32MiB", 32 * kMiB);
  machine.files().write("root/proc/self/fdinfo/5", "drm-pdev:\t0000:41:00.0\ndrm-memory-vram:\t31744 KiB\n");
  EXPECT_EQ(run_while_host_gains(16 * kMiB).exit_code, 0);
}

TEST_F(MemoryKinds, UnderWslHeadroomStaysAndTheRateTellsSpill) {
  machine.files().write("root/dev/dxg", "");
  machine.install("cuda",
                  "memory=320MiB,slow=48MiB-320MiB:0.1;memory=320MiB,slow=48MiB-320MiB:0.6;memory=320MiB;memory=320MiB,"
                  "gbps=25,peak=256,trouble=battery");
  const Finished done = run("--min-coverage 10%");
  EXPECT_EQ(done.device(0)["verdict"], "incomplete");
  EXPECT_EQ(done.device(0)["tested_bytes"], 48 * kMiB);
  EXPECT_THAT(done.findings(), IsEmpty());
  EXPECT_EQ(done.device(1)["verdict"], "degraded") << "no link is so fast";
  EXPECT_EQ(done.device(2)["verdict"], "pass");
  EXPECT_EQ(done.device(2)["tested_bytes"], 64 * kMiB);
  EXPECT_EQ(done.device(3)["verdict"], "pass") << "a laptop on its battery";
}

TEST_F(MemoryKinds, ACarveOutIsTestedWholeHoweverLittleTheHostHas) {
  leave_host(16 * kMiB);
  install_amd("target=gfx1151,memory=96MiB", 96 * kMiB);
  const Finished done = run();
  EXPECT_EQ(done.exit_code, 0) << done.problems();
  EXPECT_EQ(done.device()["memory_kind"], "integrated");
  EXPECT_EQ(done.device()["tested_bytes"], 94 * kMiB);

  install_amd("target=gfx1151,memory=96MiB", 96 * kMiB, 64 * kMiB);
  EXPECT_THAT(run().problems(), HasSubstr("--min-coverage"));
}

TEST_F(MemoryKinds, ACarveOutThatHipDoesNotServeIsNamed) {
  leave_host(64 * kMiB);
  install_amd("target=gfx1151,memory=64MiB", 16 * kMiB);
  const Finished small = run();
  EXPECT_EQ(small.exit_code, 0);
  EXPECT_THAT(small.device()["notes"].dump(),
              HasSubstr("the 16 MiB that the firmware sets aside for it were not tested"));
  install_amd("target=gfx1151,memory=64MiB", 192 * kMiB);
  EXPECT_EQ(run().exit_code, 3);
}

TEST_F(MemoryKinds, ASmallApuPasses) {
  install_amd("target=gfx1036,memory=32MiB,display", 32 * kMiB, 24 * kMiB);
  const Finished done = run();
  EXPECT_EQ(done.exit_code, 0) << done.problems();
  EXPECT_EQ(done.device()["cache_bytes"], 256 * kKiB);
}

TEST_F(MemoryKinds, AnMi300aSharesTheHostsMemory) {
  machine.install("hip6", "target=gfx942");
  const std::string node = "root/sys/class/kfd/kfd/topology/nodes/1/properties";
  machine.files().write(node, machine.files().read(node) + "device_id 29856\n");
  EXPECT_EQ(machine.vramwalk("list --json").device()["memory_kind"], "integrated");
}

TEST_F(MemoryKinds, PartitionsOfOneCardAreTestedWholeAndInTurn) {
  machine.install("hip6", "target=gfx942,hbm,function=0;target=gfx942,hbm,function=1");
  const Finished done = run("--out run");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  for (const Json& partition : done.json["devices"]) {
    EXPECT_EQ(partition["card"], "hip:0");
    EXPECT_EQ(partition["tested_bytes"], 62 * kMiB);
    EXPECT_EQ(partition["peak_gbps"], nullptr);
  }
  const std::string journal = machine.files().read("run/journal.jsonl");
  EXPECT_LT(journal.find("worker-ended"), journal.rfind("trial-started"));
}

TEST_F(MemoryKinds, OnlyHbmGivesAnAmdCardAPeak) {
  machine.install("hip6", "target=gfx942,hbm,peak=5300;target=gfx90a,hbm,peak=3200;target=gfx1100");
  const Finished done = machine.vramwalk("list --json");
  EXPECT_NEAR(done.device(0)["peak_gbps"].get<double>(), 5300, 1);
  EXPECT_NEAR(done.device(1)["peak_gbps"].get<double>(), 1600, 1);
  EXPECT_EQ(done.device(2)["peak_gbps"], nullptr);
}

TEST_F(MemoryKinds, APlainPatternThatTheCardCompressesIsNoted) {
  machine.install("cuda", "memory=32MiB,cache=256KiB,compresses;memory=32MiB,cache=256KiB");
  const Finished done = run("standard --test march --test solid");
  EXPECT_THAT(done.device(0)["notes"].dump(), HasSubstr("may compress"));
  EXPECT_THAT(done.device(1)["notes"], IsEmpty());
}

TEST_F(MemoryKinds, ALargestBufferThatIsTheHostsLimitIsSaidToBe) {
  machine.files().write("root/proc/meminfo", "MemTotal: 16384 kB\nMemAvailable: 16384 kB\n");
  machine.install("hip6", "memory=32MiB,cache=256KiB,largest=16MiB");
  EXPECT_THAT(run("sizes").device()["notes"].dump(), HasSubstr("larger than the host's RAM"));
}

}  // namespace
}  // namespace vramwalk::test
