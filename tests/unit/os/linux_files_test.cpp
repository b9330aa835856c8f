// What is read from /sys, /proc and /dev.
#include <gmock/gmock.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "device/absence.h"
#include "device/kfd.h"
#include "device/sysfs.h"
#include "os/host_memory.h"
#include "os/numa.h"
#include "support/scratch.h"

namespace vramwalk {
namespace {

class System : public ::testing::Test {
 protected:
  test::Scratch root;
  test::ScopedVariable sysroot{"VRAMWALK_SYSROOT", root.path()};
};

TEST_F(System, ADisplayIsConnectedAbsentOrUnknown) {
  const std::string drm = "sys/bus/pci/devices/0000:03:00.0/drm/";
  EXPECT_EQ(has_connected_display("0000:03:00.0"), std::nullopt);
  root.write(drm + "card1/dev", "226:1");
  root.write(drm + "card1/card1-Writeback-1/status", "unknown\n");
  root.write(drm + "card1/card1-DP-1/status", "disconnected\n");
  EXPECT_EQ(has_connected_display("0000:03:00.0"), false);
  root.write(drm + "card1/card1-DP-2/status", "unknown\n");
  EXPECT_EQ(has_connected_display("0000:03:00.0"), std::nullopt);
  root.write(drm + "card1/card1-HDMI-A-1/status", "connected\n");
  EXPECT_EQ(has_connected_display("0000:03:00.0"), true);
}

TEST_F(System, ALinkRunsAsItsWeakestStepDoes) {
  EXPECT_EQ(pcie_state_of("0000:03:00.0").lanes, std::nullopt);
  const std::string slot = "sys/devices/pci0000:00/0000:00:01.0";
  root.write(slot + "/current_link_speed", "16.0 GT/s PCIe\n");
  root.write(slot + "/current_link_width", "4\n");
  root.write(slot + "/0000:03:00.0/current_link_speed", "8.0 GT/s PCIe\n");
  root.write(slot + "/0000:03:00.0/current_link_width", "16\n");
  std::filesystem::create_directories(root.path("sys/bus/pci/devices"));
  std::filesystem::create_symlink(root.path(slot + "/0000:03:00.0"), root.path("sys/bus/pci/devices/0000:03:00.0"));
  const PcieState state = pcie_state_of("0000:03:00.0");
  EXPECT_EQ(state.gigatransfers, 8U);
  EXPECT_EQ(state.lanes, 4U);
}

TEST_F(System, AKfdNodeIsFoundByItsAddress) {
  const std::string nodes = "sys/class/kfd/kfd/topology/nodes/";
  root.write(nodes + "0/properties", "simd_count 0\nlocation_id 0\n");
  root.write(nodes + "1/properties", "simd_count 8\ngfx_target_version 90010\ndomain 1\nlocation_id 49411\n");
  root.write(nodes + "1/caches/0/properties", "level 2\nsize 8192\n");
  root.write(nodes + "1/caches/1/properties", "cache_line_size 64\nlevel 3\nsize 131072\n");
  const KfdNode node = find_kfd_node("0001:c1:00.0").value_or(KfdNode{});
  EXPECT_EQ(node.target, "gfx90a");
  EXPECT_EQ(node.level_3_bytes, 128 * kMiB);
  EXPECT_FALSE(find_kfd_node("0000:00:00.0"));
}

TEST_F(System, AvailableMemoryRespectsEveryCgroupAbove) {
  root.write("proc/meminfo", "MemTotal:       16777216 kB\nMemAvailable:    8388608 kB\n");
  EXPECT_EQ(os::host_total_bytes(), 16 * kGiB);
  EXPECT_EQ(os::host_available_bytes(), 8 * kGiB);

  root.write("proc/self/cgroup", "0::/jobs/one\n4:memory:/old\n");
  root.write("sys/fs/cgroup/jobs/one/memory.max", "max\n");
  root.write("sys/fs/cgroup/jobs/memory.max", "5000\n");
  root.write("sys/fs/cgroup/jobs/memory.current", "3000\n");
  root.write("sys/fs/cgroup/jobs/memory.stat", "active_file 7\ninactive_file 1000\n");
  EXPECT_EQ(os::host_available_bytes(), 3000);

  root.write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "2000\n");
  EXPECT_EQ(os::host_available_bytes(), 2000);
}

TEST_F(System, ASharedCacheCountsOnce) {
  EXPECT_EQ(os::host_cache_bytes(), std::nullopt);
  for (const auto& [processor, sharers] : {std::pair{"cpu0", "0-1"}, {"cpu1", "0-1"}, {"cpu2", "2-3"}}) {
    const std::string cache = std::string("sys/devices/system/cpu/") + processor + "/cache/index3/";
    root.write(cache + "level", "3\n");
    root.write(cache + "size", "32768K\n");
    root.write(cache + "shared_cpu_list", sharers);
  }
  EXPECT_EQ(os::host_cache_bytes(), 64 * kMiB);
}

TEST_F(System, AClosedKfdIsAMatterOfPermission) {
  std::filesystem::permissions(root.write("dev/kfd", ""), std::filesystem::perms::none);
  std::filesystem::permissions(root.path(), std::filesystem::perms::all);
  // Root may open anything, so the question is asked as nobody.
  const auto ask = [] {
    constexpr uid_t kNobody = 65534;
    const bool unprivileged = ::getuid() != 0 || ::setuid(kNobody) == 0;
    ::_exit(unprivileged && explain_hip_absence(abi::kNoDevice, false).cause == "no-permission" ? 0 : 1);
  };
  EXPECT_EXIT(ask(), ::testing::ExitedWithCode(0), "");
}

TEST_F(System, AnOverrideThatHidesTheGpuIsNamed) {
  root.write("dev/kfd", "");
  const test::ScopedVariable rocr("ROCR_VISIBLE_DEVICES", std::nullopt);
  const test::ScopedVariable cuda("CUDA_VISIBLE_DEVICES", std::nullopt);
  const test::ScopedVariable hip("HIP_VISIBLE_DEVICES", "");
  const test::ScopedVariable version("HSA_OVERRIDE_GFX_VERSION", "8.3.0");
  EXPECT_THAT(explain_hip_absence(abi::kNoDevice, false).reason,
              ::testing::HasSubstr("8.3.0 means gfx830, which names no chip"));
}

// Two processors with 100 GiB each, and two GPUs with 10 GiB, of which 6 are free and 3 page cache.
void describe_grace(test::Scratch& root) {
  root.write("proc/driver/nvidia/version", "");
  root.write("proc/meminfo", "MemTotal:       230686720 kB\nMemAvailable:   123731968 kB\n");
  root.write("sys/devices/system/node/has_cpu", "0-1\n");
  root.write("sys/devices/system/node/has_memory", "0-2,10\n");
  for (const std::string node : {"2", "10"}) {
    std::string lines;
    for (const char* line : {"MemTotal:  10485760", "MemFree:  6291456", "Active(file):  1048576",
                             "Inactive(file):  2097152", "FilePages:  3145728", "AnonPages:  1024"})
      lines += fmt::format("Node {} {} kB\n", node, line);
    root.write("sys/devices/system/node/node" + node + "/meminfo", lines);
  }
}

TEST_F(System, TheMemoryOfGpusIsNotTheHosts) {
  describe_grace(root);
  EXPECT_THAT(os::gpu_numa_nodes(), ::testing::ElementsAre(2, 10));
  EXPECT_EQ(os::numa_memory(10).value_or(os::NumaMemory{}).linux_bytes, (3 * kGiB) + kMiB);
  EXPECT_EQ(os::host_total_bytes(), 200 * kGiB);
  EXPECT_EQ(os::host_available_bytes(), 100 * kGiB);

  // Without NVIDIA's driver, such nodes are RAM of another kind.
  std::filesystem::remove_all(os::system_path("/proc/driver"));
  EXPECT_EQ(os::host_total_bytes(), 220 * kGiB);
}

class NumaPolicy : public System {
 protected:
  void SetUp() override {
    if (!set(MPOL_DEFAULT, 0)) GTEST_SKIP() << "this system lets no process set a NUMA policy";
  }
  void TearDown() override { set(MPOL_DEFAULT, 0); }

  static bool set(int policy, u64 nodes) { return ::syscall(SYS_set_mempolicy, policy, &nodes, 65UL) == 0; }
  static int current() {
    int policy = -1;
    ::syscall(SYS_get_mempolicy, &policy, nullptr, 0UL, nullptr, 0UL);
    return policy;
  }
};

TEST_F(NumaPolicy, ANodeIsPreferredOnlyForAWhile) {
  {
    const os::PreferredNumaNode nearby(0);
    EXPECT_EQ(current(), MPOL_PREFERRED);
  }
  EXPECT_EQ(current(), MPOL_DEFAULT);
}

TEST_F(NumaPolicy, KeepsOffTheNodesOfGpus) {
  os::avoid_gpu_numa_nodes();
  EXPECT_EQ(current(), MPOL_DEFAULT);
  describe_grace(root);
  root.write("sys/devices/system/node/has_cpu", "0\n");
  os::avoid_gpu_numa_nodes();
  EXPECT_EQ(current(), MPOL_BIND);
  for (const u64 node : {0U, 2U}) {
    const os::PreferredNumaNode nearby(node);
    EXPECT_EQ(current(), MPOL_BIND);
  }
  EXPECT_EQ(current(), MPOL_BIND);

  ASSERT_TRUE(set(MPOL_INTERLEAVE, 1));
  os::avoid_gpu_numa_nodes();
  EXPECT_EQ(current(), MPOL_INTERLEAVE);
}

TEST_F(NumaPolicy, TheUsersOwnIsKept) {
  ASSERT_TRUE(set(MPOL_BIND, 1));
  for (const std::optional<u64> node : {std::optional<u64>(0), std::optional<u64>()}) {
    const os::PreferredNumaNode nearby(node);
    EXPECT_EQ(current(), MPOL_BIND);
  }
  EXPECT_EQ(current(), MPOL_BIND);
}

}  // namespace
}  // namespace vramwalk
