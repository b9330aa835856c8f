// What amdgpu's sysfs and the kernel's log say of a card.
#include <csignal>
#include <fstream>

#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Radeon : public OnMachine {
 protected:
  Radeon() {
    machine.install("hip6", "memory=8MiB,cache=128KiB");
    for (const auto& [file, text] : {std::pair{"hwmon/hwmon3/temp1_label", "edge"},
                                     {"hwmon/hwmon3/temp1_input", "80000"},
                                     {"hwmon/hwmon3/temp2_label", "junction"},
                                     {"hwmon/hwmon3/temp2_input", "110000"},
                                     {"hwmon/hwmon3/temp2_crit", "110000"},
                                     {"hwmon/hwmon3/temp2_emergency", "115000"},
                                     {"ras/umc_err_count", "ue: 0\nce: 7\n"},
                                     {"ras/gpu_vram_bad_pages", "0x00000001 : 0x00001000 : R\n"}}) {
      put(file, text);
    }
    machine.files().write("root/dev/kmsg",
                          "3,39,1000,-;amdgpu 0000:41:00.0: 9 uncorrectable hardware errors detected in umc block\n"
                          "3,40,1001,-;amdgpu 0000:41:00.0: amdgpu: GPU reset(1) succeeded!\n");
  }

  void put(const std::string& file, const std::string& text) { machine.put_amd_attribute(file, text); }

  // Each step from the processor to the card: its address, vendor, speed, lanes and most lanes.
  void put_behind(const std::vector<std::array<const char*, 5>>& steps) {
    std::string folder = "root/sys/devices/pci0000:00";
    for (const auto& [address, vendor, speed, lanes, most_lanes] : steps) {
      folder += std::string("/") + address;
      for (const auto& [name, text] : {std::pair{"/vendor", vendor},
                                       {"/max_link_speed", speed},
                                       {"/current_link_width", lanes},
                                       {"/max_link_width", most_lanes}})
        machine.files().write(folder + name, text);
    }
    const std::string card = machine.files().path("root/sys/bus/pci/devices/0000:41:00.0");
    std::filesystem::remove_all(card);
    std::filesystem::create_symlink(machine.files().path(folder), card);
  }

  void log(const char* records) { std::ofstream(machine.files().path("root/dev/kmsg"), std::ios::app) << records; }
};

TEST_F(Radeon, OldCorrectedErrorsAJunctionAt110AndAnotherCardsLinesAreNoFinding) {
  const Finished done = machine.run_while(
      [&] { log("3,41,2000,-;amdgpu 0000:42:00.0: 1 uncorrectable hardware errors detected in umc block\n"); });
  EXPECT_EQ(done.exit_code, 0) << done.findings();
  EXPECT_EQ(done.device()["peak"]["hotspot_celsius"], 110);
  EXPECT_EQ(done.device()["health"]["counters"]["retired_rows_or_pages"], 1);
}

TEST_F(Radeon, NewCountsAndPendingPagesAreFound) {
  const Finished done = machine.run_while([&] {
    put("ras/umc_err_count", "ue: 0\nce: 9\n");
    put("ras/gpu_vram_bad_pages", "0x00000001 : 0x00001000 : R\n0x00000002 : 0x00001000 : P\n");
  });
  EXPECT_EQ(done.exit_code, 4);
  EXPECT_THAT(kinds_in(done.device()), ElementsAre("corrected", "remap-pending"));
}

TEST_F(Radeon, IsStoppedJustBelowItsEmergencyTemperature) {
  const Finished done = machine.run_while([&] { put("hwmon/hwmon3/temp2_input", "114000"); }, "--duration 1h");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.problems(), HasSubstr("junction is at 114 °C"));
}

TEST_F(Radeon, IsExaminedAfterItsWorkerHasDied) {
  const Finished done = machine.run_while(
      [&] {
        const pid_t worker = machine.workers().at(0);
        ::kill(worker, SIGSTOP);
        put("ras/umc_err_count", "ue: 1\nce: 7\n");
        log("3,41,2000,-;amdgpu 0000:41:00.0: 1 uncorrectable hardware errors detected in umc block\n");
        ::kill(worker, SIGKILL);
      },
      "--duration 1h");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(kinds_in(done.device()), ElementsAre("uncorrectable", "hardware-event"));
}

TEST_F(Radeon, FailsForUncorrectedErrorsFromBeforeTheRun) {
  put("ras/umc_err_count", "ue: 1\nce: 7\n");
  const Finished done = machine.vramwalk("run --json");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(done.findings().at(0)["message"], HasSubstr("since before this run"));
}

TEST_F(Radeon, AFailedPageIsBelievedOnlyOfADriverThatCanTell) {
  const auto run_on = [&](const char* linux_release, const std::string& more_pages) {
    machine.files().write("root/proc/sys/kernel/osrelease", linux_release);
    put("ras/gpu_vram_bad_pages", "0x00000001 : 0x00001000 : F\n" + more_pages);
    return machine.vramwalk("run --json");
  };
  const Finished old_driver = run_on("6.8.0-45-generic", "");
  EXPECT_EQ(old_driver.exit_code, 0);
  EXPECT_EQ(old_driver.device()["health"]["counters"]["retired_rows_or_pages"], 1);
  EXPECT_THAT(old_driver.device()["notes"].dump(), HasSubstr("before Linux 6.10"));
  EXPECT_THAT(kinds_in(run_on("6.10.3", "").device()), ElementsAre("remap-failed"));
  EXPECT_THAT(kinds_in(run_on("5.15.0", "0x00000002 : 0x00001000 : R\n").device()), ElementsAre("remap-failed"));
}

TEST_F(Radeon, AnotherProgramsFaultOrTimeoutIsANote) {
  const Finished done = machine.run_while([&] {
    log("3,41,2000,-;amdgpu 0000:41:00.0: amdgpu: [gfxhub] page fault (src_id:0 ring:24 vmid:3 pasid:32770)\n"
        "3,42,2001,-;amdgpu 0000:41:00.0: Faulty UTCL2 client ID: TCP (0x8)\n"
        "3,43,2002,-;amdgpu 0000:41:00.0: a log that quotes GPU 0: FAULTY\n"
        "3,44,2003,-;[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx_0.0.0 timeout, signaled seq=1, emitted "
        "seq=2\n");
  });
  EXPECT_EQ(done.exit_code, 0) << done.findings();
  EXPECT_THAT(done.device()["notes"].dump(),
              AllOf(HasSubstr("page fault"), HasSubstr("gfx_0.0.0 timeout"), ::testing::Not(HasSubstr("FAULTY"))));
}

TEST_F(Radeon, DeferredErrorsFailItThoughNoBlockIsNamed) {
  const Finished done = machine.run_while(
      [&] { log("3,41,2000,-;amdgpu 0000:41:00.0: amdgpu: 2 new deferred hardware errors detected\n"); });
  EXPECT_THAT(kinds_in(done.device()), ElementsAre("hardware-event"));
}

TEST_F(Radeon, ItsLinkIsTheWeakestOnTheWayToTheProcessor) {
  // A card of eight lanes, behind its own switch, in a slot of four.
  put_behind({{"0000:00:01.1", "0x1022", "8.0 GT/s PCIe", "4", "4"},
              {"0000:3f:00.0", "0x1002", "16.0 GT/s PCIe", "4", "8"},
              {"0000:40:00.0", "0x1002", "16.0 GT/s PCIe", "16", "16"},
              {"0000:41:00.0", "0x1002", "16.0 GT/s PCIe", "16", "16"}});
  EXPECT_EQ(machine.vramwalk("list --json").device()["health"]["link"], "PCIe 3 x4 of 8");
}

TEST_F(Radeon, CountsThroughAcaAreRead) {
  machine.shell("rm root/sys/bus/pci/devices/*/ras/umc_err_count");
  put("ras/aca_umc", "ue: 0\nce: 3\nde: 0\n");
  EXPECT_EQ(machine.vramwalk("check --passive").exit_code, 0);
  put("ras/aca_umc", "ue: 2\nce: 3\nde: 0\n");
  EXPECT_THAT(kinds_in(machine.vramwalk("check --json").device()), ElementsAre("uncorrectable"));
}

TEST_F(Radeon, ASensorThatReadsZeroIsUnknown) {
  put("hwmon/hwmon3/temp3_label", "mem");
  put("hwmon/hwmon3/temp3_input", "0");
  EXPECT_EQ(machine.vramwalk("run --json").device()["peak"]["memory_celsius"], nullptr);
}

TEST_F(Radeon, AFatalLineAmongHundredsIsNotLost) {
  std::string lines;
  for (int number = 41; number < 1000; ++number)
    lines += "3," + std::to_string(number) + ",2000,-;amdgpu 0000:41:00.0: amdgpu: SMU is resuming...\n";
  lines += "3,1000,2000,-;amdgpu 0000:41:00.0: 1 uncorrectable hardware errors detected in umc block\n";
  EXPECT_THAT(kinds_in(machine.run_while([&] { log(lines.c_str()); }).device()), ElementsAre("hardware-event"));
}

// The same code reads Intel's files in sysfs.
using Arc = Radeon;

TEST_F(Arc, HasItsSensorsReadUnderXe) {
  machine.shell("rm -r root/sys/bus/pci/devices/*/hwmon root/sys/bus/pci/devices/*/ras");
  for (const auto& [file, text] :
       {std::pair{"temp2_label", "pkg"}, {"temp2_input", "54000"}, {"temp3_label", "vram"}, {"temp3_input", "56000"}})
    put(std::string("hwmon/hwmon2/") + file, text);
  const Finished done = machine.vramwalk("check --passive --json");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_EQ(done.device()["peak"]["core_celsius"], 54);
  EXPECT_EQ(done.device()["peak"]["memory_celsius"], 56);
  EXPECT_THAT(machine.vramwalk("run --max-temp 50C --json").problems(), HasSubstr("stopped at 54 °C"));
}

TEST_F(Arc, HasTheLinkOfItsOuterBridge) {
  put_behind({{"0000:00:01.1", "0x1022", "16.0 GT/s PCIe", "8", "16"},
              {"0000:3f:00.0", "0x8086", "16.0 GT/s PCIe", "8", "8"},
              {"0000:40:01.0", "0x8086", "2.5 GT/s PCIe", "1", "1"},
              {"0000:41:00.0", "0x8086", "2.5 GT/s PCIe", "1", "1"}});
  EXPECT_EQ(machine.vramwalk("list --json").device()["health"]["link"], "PCIe 4 x8");
}

}  // namespace
}  // namespace vramwalk::test
