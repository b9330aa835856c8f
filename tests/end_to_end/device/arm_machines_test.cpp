// NVIDIA's machines with Arm processors: Grace, where Linux uses the card's memory, and DGX Spark and Jetson, where the
// GPU uses Linux's.
#include <fmt/core.h>

#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Grace : public OnMachine {
 protected:
  // A card of 100 MiB, and what Linux says of its node.
  void install(u64 cache_mib, u64 busy_mib = 0, const std::string& more = "") {
    machine.install("cuda", fmt::format("memory=100MiB,cache=256KiB,numa,c2c,page-cache={}MiB,busy={}MiB,{}", cache_mib,
                                        busy_mib, more));
    machine.files().write("root/proc/driver/nvidia/version", "");
    machine.files().write("root/sys/devices/system/node/has_cpu", "0");
    machine.files().write("root/sys/devices/system/node/has_memory", "0-1");
    machine.files().write(kNode, fmt::format("Node 1 MemTotal: 102400 kB\nNode 1 MemFree: {0} kB\n"
                                             "Node 1 Inactive(file): {1} kB\nNode 1 FilePages: {1} kB\n",
                                             (100 - cache_mib - busy_mib) * 1024, cache_mib * 1024));
  }

  void hide_node() { machine.files().write(kNode, ""); }

  static constexpr const char* kNode = "root/sys/devices/system/node/node1/meminfo";
};

TEST_F(Grace, PageCacheIsNoProgramAndCutsNoCoverage) {
  install(70, 0, "stuck=90MiB:3:1");
  for (const bool is_node_seen : {true, false}) {
    if (!is_node_seen) hide_node();
    for (const std::string command : {"run", "check"}) {
      const Finished done = machine.vramwalk(command + " --json");
      EXPECT_EQ(done.device()["tested_bytes"], 96 * kMiB) << command << is_node_seen;
      EXPECT_THAT(kinds_in(done.device()), ElementsAre("corruption"));
    }
  }
}

TEST_F(Grace, AProgramIsStillSeenBesidePageCache) {
  install(30, 40, "unlisted");
  EXPECT_EQ(machine.vramwalk("check --json").device()["passive"], "busy");
  EXPECT_THAT(machine.vramwalk("run --json").problems(), HasSubstr("other programs hold 40% of the card"));
  hide_node();
  EXPECT_THAT(machine.vramwalk("run --json").problems(), HasSubstr("other programs hold"));
}

TEST_F(Grace, HostBuffersStayOffTheCardsNode) {
  install(0);
  std::string pages;
  machine.run_while(
      [&] { pages = os::read_all(os::open_to_read(fmt::format("/proc/{}/numa_maps", machine.workers().at(0))), kMiB); },
      "--duration 1s");
  EXPECT_THAT(pages, HasSubstr(" bind:0 "));
  EXPECT_THAT(pages, Not(HasSubstr(" default ")));
}

TEST_F(Grace, NoRuleOfPcieIsApplied) {
  machine.put_in_wide_slot(1);
  machine.put_in_wide_slot(2);
  // As with its driver's own management of memory, the second is no NUMA node.
  const std::string card = "memory=16MiB,cache=256KiB,c2c,host=3,trouble=lanes";
  machine.install("cuda", card + ",numa;" + card);
  for (const std::string command : {"run links --set time=100ms", "check", "check --passive"}) {
    const Finished done = machine.vramwalk(command + " --json");
    EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
    EXPECT_THAT(done.output, Not(HasSubstr("PCIe")));
    EXPECT_EQ(done.device(1)["health"]["link"], "C2C");
    EXPECT_EQ(done.device(1)["health"]["counters"]["c2c_errors"], 0);
  }
  EXPECT_THAT(machine.vramwalk("run").output, Not(HasSubstr("PCIe")));
}

TEST_F(Grace, ErrorsOfTheC2cLinkAreJudged) {
  const std::string card = "memory=8MiB,cache=128KiB,c2c,trouble=";
  machine.install("cuda", card + "c2c-crc:1s;" + card + "c2c-replay:1s");
  const Finished done = machine.vramwalk("run --json --duration 2s");
  EXPECT_THAT(kinds_in(done.device(0)), ElementsAre("link-errors"));
  EXPECT_THAT(done.findings().dump(), HasSubstr("cannot be reseated"));
  EXPECT_THAT(kinds_in(done.device(1)), IsEmpty());
  EXPECT_THAT(done.device(1)["notes"].dump(), HasSubstr("The C2C link replayed 1 packet"));
}

TEST_F(Grace, ASlowC2cLinkIsFoundBesideItsTwins) {
  const std::string card = "memory=16MiB,cache=256KiB,c2c,host=";
  machine.install("cuda", card + "80;" + card + "200;" + card + "200");
  const Finished done = machine.vramwalk("run links --json --test host-link --set time=100ms");
  EXPECT_THAT(kinds_in(done.device(0)), ElementsAre("slow-link"));
  EXPECT_THAT(done.findings().dump(), HasSubstr("cannot be reseated"));
}

class Spark : public OnMachine {
 protected:
  Spark() {
    machine.install("cuda", "memory=64MiB,cache=256KiB,integrated,trouble=lanes");
    leave_available("65536");
  }

  // At one stroke, since the worker reads it meanwhile.
  void leave_available(const std::string& kibibytes) {
    machine.files().write("root/proc/next", "MemTotal: 65536 kB\nMemAvailable: " + kibibytes + " kB\n");
    const Path folder = machine.files().path() + "/root/proc";
    std::filesystem::rename(folder / "next", folder / "meminfo");
  }
};

TEST_F(Spark, ATestEndsWhenOtherProgramsUseUpTheMargin) {
  machine.files().write("wait.toml", "test = [{probe = 'retention', wait = '60s'}]");
  for (const std::string arguments : {"--duration 60s", "wait.toml"}) {
    leave_available("65536");
    std::filesystem::remove_all(machine.files().path() + "/run");
    const Finished done = machine.run_while([&] { leave_available("4096"); }, arguments);
    EXPECT_EQ(done.exit_code, 3);
    EXPECT_THAT(done.problems(), HasSubstr("only 4 MiB of the host's RAM left"));
    EXPECT_LT(done.json["seconds"], 60);
  }
}

TEST_F(Spark, IsNeverAskedForTooMuch) {
  const Finished done = machine.vramwalk("run allocation --json");
  EXPECT_EQ(done.exit_code, 0) << done.problems();
  EXPECT_EQ(done.device()["tests"].back()["status"], "skipped");
}

TEST_F(Spark, WhatNvmlLacksIsUnknown) {
  const Finished done = machine.vramwalk("check --json");
  EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
  EXPECT_EQ(done.device()["tested_bytes"], 32 * kMiB);
  EXPECT_EQ(done.device()["peak"].at("memory_mhz"), nullptr);
  EXPECT_EQ(done.device()["health"].at("link"), nullptr);
}

TEST_F(Spark, AJetsonIsNotTakenForTheBridgeAtItsAddress) {
  machine.install("cuda", "memory=64MiB,cache=256KiB,integrated,no-bus,target=sm_87");
  machine.files().write("root/sys/bus/pci/devices/0000:00:00.0/current_link_width", "1");
  const Finished done = machine.vramwalk("check --json --expect-gpus 1");
  EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
  EXPECT_EQ(done.device().at("pci"), nullptr);
  EXPECT_EQ(done.device()["health"].at("link"), nullptr);
}

}  // namespace
}  // namespace vramwalk::test
