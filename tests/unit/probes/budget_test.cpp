#include "probes/memory/rig/budget.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "kernels/memory/abi.h"

namespace vramwalk {
namespace {

Job card(u64 memory, std::optional<bool> display = false) {
  return {.device = {.backend = "cuda",
                     .memory_bytes = memory,
                     .cache_bytes = 2 * kMiB,
                     .compute_units = 100,
                     .display = display}};
}

TEST(Budget, LeavesAtMostOnePercentOrEightMebibytesWithoutADisplay) {
  Random random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const u64 free = (32 * kMiB) + (random.below(200 * kGiB) >> random.below(12));
    const Budget budget = plan_budget(card(free), free);
    EXPECT_LE(budget.held_bytes, free);
    EXPECT_LE(free - budget.arena_bytes, std::max(free / 100, 8 * kMiB));
  }
}

TEST(Budget, KeepsHeadroomWhereThereIsOrMayBeADisplay) {
  EXPECT_EQ(plan_budget(card(4 * kGiB, true), 3 * kGiB).arena_bytes, (3 * kGiB) - (256 * kMiB));
  Job greedy = card(20 * kGiB, std::nullopt);
  greedy.options.size = Size{.bytes = 20 * kGiB};
  EXPECT_EQ(plan_budget(greedy, 20 * kGiB).held_bytes, 19 * kGiB);
}

TEST(Budget, LeavesRoomForAVulkanDriver) {
  Job job = card(8 * kGiB);
  job.device.backend = "vulkan";
  EXPECT_EQ(plan_budget(job, 8 * kGiB).headroom_bytes, 128 * kMiB);
}

TEST(Budget, SparesTheHostOnlyWhatLiesOutsideACarveOut) {
  Job job = card(128 * kGiB);
  job.device.backend = "vulkan";
  job.device.kind = MemoryKind::integrated;
  job.device.carve_out_bytes = 96 * kGiB;
  EXPECT_EQ(plan_budget(job, 116 * kGiB).arena_bytes, 112 * kGiB);
}

TEST(Budget, SharesWhatTheHostCanSpare) {
  Job job = card(64 * kGiB);
  job.device.kind = MemoryKind::integrated;
  EXPECT_EQ(plan_budget(job, 10 * kGiB).arena_bytes, 8 * kGiB);
  EXPECT_EQ(plan_budget(job, 200 * kMiB).arena_bytes, 100 * kMiB);
  job.host_memory_users = 2;
  EXPECT_EQ(plan_budget(job, 10 * kGiB).arena_bytes, 4 * kGiB);
}

TEST(Budget, LeavesAWideMarginOnASparkOrAJetson) {
  Job job = card(120 * kGiB);
  job.device.kind = MemoryKind::integrated;
  job.device.vendor = "NVIDIA";
  EXPECT_EQ(plan_budget(job, 112 * kGiB).arena_bytes, 84 * kGiB);
  EXPECT_EQ(plan_budget(job, 6 * kGiB).arena_bytes, 4 * kGiB);
  job.options.size = Size{.bytes = 110 * kGiB};
  EXPECT_EQ(plan_budget(job, 112 * kGiB).held_bytes, 84 * kGiB);
}

TEST(Budget, HoldsEnoughBehindASmallArenaToEmptyTheCache) {
  Job job = card(kGiB);
  job.options.size = Size{.bytes = 1000};
  const Budget budget = plan_budget(job, kGiB);
  EXPECT_EQ(budget.arena_bytes, kGranuleBytes);
  EXPECT_EQ(plan_launch_sizes(job.device, budget.held_bytes).cache_distance, kCacheMultiple * job.device.cache_bytes);
}

TEST(LaunchSizes, MakeAGapOfFiveMicrosecondsCostUnderOnePercent) {
  // B200, MI355X, H200, H100, RTX 5090 and RX 7900 XTX.
  for (const auto& [gibibytes, units, gbps] : {std::tuple{178U, 148U, 8000},
                                               {287, 256, 8000},
                                               {139, 132, 4800},
                                               {79, 132, 3350},
                                               {31, 170, 1792},
                                               {23, 48, 960}}) {
    DeviceInfo device = card(gibibytes * kGiB).device;
    device.compute_units = units;
    const u64 launch_bytes = plan_launch_sizes(device, device.memory_bytes).launch_bytes;
    EXPECT_GT(static_cast<double>(launch_bytes) / (gbps * 1e9), 100 * 5e-6) << gibibytes;
  }
}

TEST(LaunchSizes, AlwaysLeaveRoomToEvictAroundALaunch) {
  Random random(2);
  for (int trial = 0; trial < 1000; ++trial) {
    DeviceInfo device = card((16 * kMiB) + (random.below(300 * kGiB) >> random.below(12))).device;
    device.cache_bytes = 1 + random.below(256 * kMiB);
    const u64 held = round_up(1 + random.below(device.memory_bytes), 2 * kMiB);
    const LaunchSizes launch_sizes = plan_launch_sizes(device, held);
    EXPECT_LE(launch_sizes.cache_distance + launch_sizes.launch_bytes, held);
    EXPECT_LE(launch_sizes.launch_bytes, kernels::kMaxStreamingBytes);
    EXPECT_LE(launch_sizes.bin_bytes,
              std::min(launch_sizes.launch_bytes, std::max(16 * kMiB, device.memory_bytes / 100)));
    EXPECT_LE(launch_sizes.scattered_bytes, std::min(launch_sizes.launch_bytes, kernels::kMaxScatteredBytes));
    EXPECT_GE(launch_sizes.bin_bytes, kGranuleBytes);
  }
}

}  // namespace
}  // namespace vramwalk
