// Burn-in, and the telemetry of every suite.
#include <gmock/gmock.h>

#include <csignal>
#include <fstream>

#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<std::string> kinds_in(const Json& device) {
  std::vector<std::string> kinds;
  for (const Json& finding : device["findings"]) kinds.push_back(finding["kind"]);
  return kinds;
}

class BurnIn : public OnMachine {
 protected:
  void SetUp() override {
    if (!os::exists(BUILD_FOLDER "/stand-ins/nvml")) GTEST_SKIP() << "there is no nvml.h";
  }

  void install(const std::vector<std::string>& cards) {
    std::string all;
    for (const std::string& card : cards) all += "memory=8MiB,cache=128KiB," + card + ";";
    machine.install("cuda", all);
  }
};

TEST_F(BurnIn, EightCardsEachGetTheirOwnVerdict) {
  install({"", "heat=40:80:3s,hot=70,flaky=1MiB-2MiB:7:0.001", "trouble=corrected:3s", "trouble=xid-79:3s",
           "heat=60:99:3s", "geforce", "trouble=arithmetic:1ms", "others=1"});
  // CUDA's order is now the reverse of NVML's.
  machine.set("CUDA_VISIBLE_DEVICES", "7,6,5,4,3,2,1,0");
  const Finished done = machine.vramwalk("run burn-in --duration 6s --json");
  EXPECT_EQ(done.exit_code, 1);
  const auto card = [&](size_t index) { return done.device(7 - index); };

  EXPECT_EQ(card(0)["verdict"], "pass") << card(0)["summary"];
  for (const Json& test : card(0)["tests"]) EXPECT_EQ(test["status"], "finished") << test;
  EXPECT_EQ(card(0)["peak"]["memory_celsius"], 46);
  EXPECT_THAT(card(0)["timeline"]["gbps"].dump(), ::testing::ContainsRegex("[0-9]"));

  ASSERT_THAT(kinds_in(card(1)), Contains("corruption"));
  EXPECT_GE(card(1)["findings"][0]["first_celsius"], 60);
  EXPECT_GE(card(1)["findings"][0]["first_seconds"], 2);

  EXPECT_EQ(card(2)["verdict"], "degraded");
  EXPECT_THAT(card(2)["findings"].dump(), HasSubstr("ECC corrected 3 new errors"));
  EXPECT_THAT(card(3)["findings"].dump(), AllOf(HasSubstr("hardware-event"), HasSubstr("Xid (PCI:0000:04:00): 79"),
                                                HasSubstr("Restart the machine")));
  EXPECT_EQ(card(4)["verdict"], "incomplete");
  EXPECT_THAT(card(4)["problems"][0], HasSubstr("just below the 95 °C"));

  EXPECT_EQ(card(5)["verdict"], "pass");
  EXPECT_EQ(card(5)["health"]["counters"]["uncorrected_errors"], nullptr);
  EXPECT_EQ(card(5)["peak"]["memory_celsius"], nullptr);
  EXPECT_THAT(kinds_in(card(6)), ElementsAre("miscalculation"));
  EXPECT_THAT(card(7)["notes"].dump(), HasSubstr("Another process"));
}

TEST_F(BurnIn, SevenCardsFinishBesideOneThatHangs) {
  install({"", "", "", "hang=3MiB", "", "", "", "trouble=stuck-nvml:1ms"});
  const Finished done = machine.vramwalk("run burn-in --duration 1s --hang-timeout 8s --json");
  for (size_t index = 0; index < 8; ++index)
    EXPECT_EQ(done.device(index)["outcome"], index == 3 ? "hung" : "passed") << index;
}

TEST_F(BurnIn, ARateThatFallsIsToldFromThrottling) {
  // Late enough for a busy machine to have measured the healthy rate first.
  install({"trouble=retries:5s", "trouble=throttle:5s", "trouble=retries:5s,others=1", "trouble=retries:5s,geforce"});
  machine.files().write("load.toml", "test = [{probe = 'load', time = '300ms'}]");
  const Finished done = machine.vramwalk("run load.toml --duration 12s --json");
  EXPECT_THAT(kinds_in(done.device(0)), ElementsAre("rate-drop"));
  EXPECT_THAT(kinds_in(done.device(1)), ElementsAre("throttling"));
  EXPECT_THAT(done.device(2)["notes"].dump(), HasSubstr("while another process"));
  EXPECT_THAT(done.device(3)["notes"].dump(), HasSubstr("clocks cannot be read"));
  for (size_t index = 0; index < 4; ++index) EXPECT_EQ(done.device(index)["verdict"], index == 0 ? "degraded" : "pass");
}

TEST_F(BurnIn, CountersAndXidsCountInEverySuite) {
  install({"trouble=uncorrected:1s", "trouble=remap-failed:1ms", "trouble=remap-pending:1ms", "trouble=xid-63:1ms",
           "trouble=xid-31:1ms", "heat=70:70:1s"});
  const Finished done = machine.vramwalk("run map --duration 2s --max-temp 65 --json");
  std::vector<std::string> verdicts;
  for (const Json& device : done.json["devices"]) verdicts.push_back(device["verdict"]);
  EXPECT_THAT(verdicts, ElementsAre("fail", "fail", "degraded", "degraded", "pass", "incomplete"));
  EXPECT_THAT(machine.vramwalk("list").output,
              AllOf(HasSubstr("driver 580.00, VBIOS 96.00.00.01, PCIe 5 x16"),
                    HasSubstr("2 corrected and 2 uncorrected ECC errors in its life")));
}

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
                                     {"ras/umc_err_count", "ue: 1\nce: 7\n"},
                                     {"ras/gpu_vram_bad_pages", "0x00000001 : 0x00001000 : R\n"}}) {
      put(file, text);
    }
    machine.files().write("root/dev/kmsg",
                          "3,40,1000,-;amdgpu 0000:41:00.0: 9 uncorrectable hardware errors detected in umc block\n");
  }

  void put(const std::string& file, const std::string& text) {
    std::filesystem::rename(machine.files().write("root/sys/bus/pci/devices/0000:41:00.0/" + file + ".new", text),
                            machine.files().path("root/sys/bus/pci/devices/0000:41:00.0/" + file));
  }

  Finished run_while(const std::function<void()>& change, const std::string& arguments = "--duration 3s") {
    const pid_t process = machine.start("run --json --out run " + arguments);
    machine.await_journal("test-finished");
    change();
    return machine.finish(process);
  }

  void log(const char* records) { std::ofstream(machine.files().path("root/dev/kmsg"), std::ios::app) << records; }
};

TEST_F(Radeon, OldErrorsAJunctionAt110AndAnotherCardsLinesAreNoFinding) {
  const Finished done = run_while(
      [&] { log("3,41,2000,-;amdgpu 0000:42:00.0: 1 uncorrectable hardware errors detected in umc block\n"); });
  EXPECT_EQ(done.exit_code, 0) << done.findings();
  EXPECT_EQ(done.device()["peak"]["hotspot_celsius"], 110);
  EXPECT_EQ(done.device()["health"]["counters"]["retired_rows_or_pages"], 1);
}

TEST_F(Radeon, NewCountsAndPendingPagesAreFound) {
  const Finished done = run_while([&] {
    put("ras/umc_err_count", "ue: 1\nce: 9\n");
    put("ras/gpu_vram_bad_pages", "0x00000001 : 0x00001000 : R\n0x00000002 : 0x00001000 : P\n");
  });
  EXPECT_EQ(done.exit_code, 4);
  EXPECT_THAT(kinds_in(done.device()), ElementsAre("corrected", "remap-pending"));
}

TEST_F(Radeon, IsStoppedJustBelowItsEmergencyTemperature) {
  const Finished done = run_while([&] { put("hwmon/hwmon3/temp2_input", "114000"); }, "--duration 1h");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.problems(), HasSubstr("junction at 114 °C"));
}

TEST_F(Radeon, IsExaminedAfterItsWorkerHasDied) {
  const Finished done = run_while(
      [&] {
        const pid_t worker = machine.workers().at(0);
        ::kill(worker, SIGSTOP);
        put("ras/umc_err_count", "ue: 2\nce: 7\n");
        log("3,41,2000,-;amdgpu 0000:41:00.0: 1 uncorrectable hardware errors detected in umc block\n");
        ::kill(worker, SIGKILL);
      },
      "--duration 1h");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(kinds_in(done.device()), ElementsAre("uncorrectable", "hardware-event"));
}

}  // namespace
}  // namespace vramwalk::test
