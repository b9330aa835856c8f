// The arena of an integrated GPU, on a machine whose available memory follows what the GPU takes.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "probes/memory/rig/arena.h"
#include "support/scratch.h"

namespace vramwalk {
namespace {

// A Jetson with 16 GiB available, and so a margin of 4.
class SharingGpu final : public Device {
 public:
  SharingGpu() { take(0); }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::string image() const override { return ""; }
  u64 free_bytes() override { return available_; }
  Buffer allocate(u64 bytes) override {
    const u64 from_pool = std::min(bytes, pool_);
    pool_ -= from_pool;
    take(bytes - from_pool + taken_by_others_each_time);
    return {1, [this, bytes] {
              (keeps_freed_memory ? pool_ : available_) += bytes;
              take(0);
            }};
  }
  PinnedMemory allocate_pinned(u64 /*bytes*/) override { return {}; }
  void write(Place /*to*/, std::span<const std::byte> /*bytes*/) override {}
  void read(Place /*from*/, std::span<std::byte> /*bytes*/) override {}
  Completion submit(std::span<const Command> /*commands*/) override { return {}; }

  void take(u64 bytes) {
    available_ = subtract_or_zero(available_, bytes);
    root_.write("proc/meminfo", fmt::format("MemAvailable: {} kB\n", available_ / kKiB));
  }

  u64 taken_by_others_each_time = 0;
  bool keeps_freed_memory = false;

 private:
  test::Scratch root_;
  test::ScopedVariable sysroot_{"VRAMWALK_SYSROOT", root_.path()};
  DeviceInfo info_{.backend = "cuda", .kind = MemoryKind::integrated, .memory_bytes = 16 * kGiB, .vendor = "NVIDIA"};
  u64 available_ = 16 * kGiB;
  u64 pool_ = 0;
};

class HostMarginOfArena : public ::testing::Test {
 protected:
  SharingGpu gpu;
  Arena arena{gpu, {}, [] {}};
};

TEST_F(HostMarginOfArena, StopsGrowingWhileAnotherProgramGrows) {
  gpu.taken_by_others_each_time = 256 * kMiB;
  const u64 taken = arena.grow_to(12 * kGiB);
  EXPECT_GT(taken, 10 * kGiB);
  EXPECT_LT(taken, 12 * kGiB);
  EXPECT_GE(gpu.free_bytes(), (2 * kGiB) - gpu.taken_by_others_each_time);
}

TEST_F(HostMarginOfArena, RefusesOneBufferThatNoLongerFits) {
  EXPECT_EQ(arena.grow_to(12 * kGiB), 12 * kGiB);
  arena.clear();
  gpu.take(4 * kGiB);
  EXPECT_FALSE(arena.append(12 * kGiB));
  EXPECT_TRUE(arena.append(10 * kGiB));
}

TEST_F(HostMarginOfArena, TakesAgainWhatTheDriverHasKept) {
  gpu.keeps_freed_memory = true;
  EXPECT_EQ(arena.grow_to(12 * kGiB), 12 * kGiB);
  arena.clear();
  EXPECT_TRUE(arena.append(12 * kGiB));
  EXPECT_FALSE(arena.append(3 * kGiB));
}

}  // namespace
}  // namespace vramwalk
