// What NVML and the kernel's log say of a card, from the start or during a run.
#include <fmt/core.h>

#include <fstream>

#include "base/text.h"
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;

struct Case {
  std::string card;
  std::string verdict;
  std::string text{};  // somewhere in the card's result
};

class NvidiaHealth : public OnMachine {
 protected:
  void install(const std::vector<Case>& cases) {
    std::string cards;
    for (const Case& each : cases) cards += "memory=8MiB,cache=128KiB," + each.card + ";";
    machine.install("cuda", cards);
  }

  static void expect(const std::vector<Case>& cases, const Finished& done) {
    for (size_t index = 0; index < cases.size(); ++index) {
      EXPECT_EQ(done.device(index)["verdict"], cases[index].verdict) << index << ": " << done.device(index)["summary"];
      EXPECT_THAT(done.device(index).dump(), HasSubstr(cases[index].text)) << index;
    }
  }

  // All at once, each on a card of its own.
  void run(const std::vector<Case>& cases, const std::string& arguments = "") {
    install(cases);
    expect(cases, machine.vramwalk("run --json " + arguments));
  }
};

TEST_F(NvidiaHealth, ACardCanBeSickFromTheStart) {
  run({{"", "pass"},
       {"trouble=uncorrected", "fail", "3 uncorrectable errors, since before this run"},
       {"trouble=corrected", "pass"},
       {"trouble=recovery-1", "fail", "needs a reset"},
       {"trouble=recovery-2", "fail", "needs a restart"},
       {"trouble=recovery-3", "degraded", "traffic between GPUs"},
       {"trouble=recovery-4", "fail", "needs a reset"},
       {"trouble=unrepairable", "fail", "cannot be repaired"},
       {"trouble=retired-pages", "fail", "no more pages"},
       {"trouble=remapped-rows", "degraded", "512 or more rows"},
       {"trouble=channel-repair", "degraded", "repair-pending"},
       {"trouble=tpc-repair", "degraded", "repair-pending"},
       {"trouble=sram", "degraded", "the chip's own memory"}});
}

TEST_F(NvidiaHealth, TroubleThatLastsOrGrowsIsFound) {
  run({{"trouble=power-brake", "degraded", "it is the supply"},
       {"trouble=thermal-slowdown", "degraded", "a thermal slowdown held"},
       {"trouble=slowdown", "degraded", "a hardware slowdown held"},
       {"mig", "pass"},
       {"mig,trouble=uncorrected:2s", "fail", "another MIG instance"},
       {"trouble=replays:2s", "degraded", "says nothing of its memory"},
       {"margins,heat=80:99:2s", "incomplete", "and it shuts down at"},
       {"margins,heat=80:80:1s", "pass"}},
      "--duration 4s");
}

TEST_F(NvidiaHealth, AnEccCardSaysSoWhereItsCountersCannotBeRead) {
  machine.install("cuda", "memory=8MiB,cache=128KiB,ecc,call=nvmlInit_v2:9");
  const Finished done = machine.vramwalk("run");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_THAT(done.output.substr(0, done.output.find('\n')), HasSubstr("its ECC counters cannot be read"));
  machine.install("cuda", "memory=8MiB,cache=128KiB,ecc;memory=8MiB,cache=128KiB,geforce");
  EXPECT_THAT(machine.vramwalk("run").output, ::testing::Not(HasSubstr("cannot be read")));
}

TEST_F(NvidiaHealth, AnXidEventIsJudgedByItsNumber) {
  run({{"trouble=xid-110", "fail"},
       {"trouble=xid-175", "fail"},
       {"trouble=xid-94", "degraded"},
       {"trouble=xid-155", "degraded", "its driver gave a warning"},
       {"trouble=xid-160", "degraded"},
       {"trouble=xid-145", "pass", "the driver logged"},
       {"trouble=xid-154", "pass", "the driver logged"}});
}

TEST_F(NvidiaHealth, AnXidInTheLogIsJudgedByItsWordsToo) {
  const std::vector<Case> cases{
      {"", "pass", "Nonfatal"}, {"", "fail", "NVLink connection failed"}, {"", "fail", "Reset Required"}, {"", "pass"}};
  install(cases);
  machine.files().write("root/dev/kmsg", "");
  const auto log_lines = [&] {
    std::ofstream log(machine.files().path("root/dev/kmsg"));
    for (int number = 0; const auto& [bus, text] :
                         {std::pair{1, "145, RLW_CTRL Nonfatal XC0 i0 Link 00 (0x00000003 0x80000000)"},
                          {2, "149, NETIR_LINK_EVT  Nonfatal   XC0 i0 Link 00"},
                          {2, "149, NETIR_LINK_EVT  Fatal   XC0 i0 Link 00"},
                          {3, "154, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)"},
                          {4, "154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)"}}) {
      log << fmt::format("3,{},1000,-;NVRM: Xid (PCI:0000:0{}:00): {}\n", ++number, bus, text);
    }
  };
  const pid_t process = machine.start("run --json --out run --duration 4s");
  for (int card = 0; card < 4; ++card)
    machine.await_journal(fmt::format(R"("device":"cuda:{}","event":"health-read")", card));
  log_lines();
  expect(cases, machine.finish(process));
}

TEST_F(NvidiaHealth, ARateFarBelowThePeakIsFoundUnlessAHealthyCardLooksTheSame) {
  const std::string slow = "memory=32MiB,gbps=40,peak=400";
  run({{slow, "degraded", "low-rate"},
       {"memory=32MiB,gbps=180,peak=400", "pass"},
       {slow + ",others=1", "pass", "shared with other programs"},
       {slow + ",drawing", "degraded", "low-rate"},
       {slow + ",gaming", "pass", "shared with other programs"},
       {slow + ",trouble=battery", "degraded", "slow-card"},
       {slow + ",name=H100 MIG 1g.10gb", "pass", R"("peak_gbps":null)"},
       {slow + ",integrated", "pass", R"("peak_gbps":null)"}});
  // A power cap excuses a card only where no other of its model shows that the machine can do better.
  run({{slow + ",trouble=battery", "pass", "A power cap holds"}});
  run({{slow, "degraded", "low-rate"}}, "rates");
  run({{"gbps=3000", "pass"}}, "--size 4KiB");
}

TEST_F(NvidiaHealth, AFaultUnderMpsIsNotBlamedOnTheCardOrProvokedAgain) {
  run({{"mps,others=2,trap=3MiB", "incomplete", "test without MPS"},
       {"mps,trap=3MiB,status=214", "fail"},
       {"mps,others=2", "pass", "2 other processes"}});
  EXPECT_EQ(machine.vramwalk("run --json").device()["restarts"], 0);
}

TEST_F(NvidiaHealth, AFaultThatTheDriverCallsATimeoutIsNotNarrowed) {
  run({{"trap=3MiB,trouble=xid-109", "fail", R"("restarts":0)"},
       {"trap=3MiB,trouble=xid-31", "fail", "faulted here again"}});
}

TEST_F(NvidiaHealth, ANarrowSlotIsToldFromANarrowCard) {
  machine.files().write("root/sys/bus/pci/devices/0000:01:00.0/max_link_width", "16");
  run({{"trouble=narrow-slot", "pass", "stayed at PCIe 1 under load"}}, "--duration 3s");
  EXPECT_THAT(machine.vramwalk("list").output, HasSubstr("PCIe 3 x4 of 16, the card can do PCIe 5"));
}

TEST_F(NvidiaHealth, TheFabricIsJudgedUnderOldAndNewDrivers) {
  for (const std::string fabric : {"fabric", "old-fabric"}) {
    SCOPED_TRACE(fabric);
    const std::string card = fabric + ",nvlinks=18";
    run({{card, "pass", R"("fabric":"ready")"},
         {"nvlinks=18", "pass", R"("fabric":null)"},
         {card + ",trouble=fabric-waiting", "degraded", "still waits to be joined"},
         {card + ",trouble=fabric-failed", "degraded", "could not be joined"},
         {card + ",trouble=fabric-bandwidth", "degraded", R"("kind":"fabric")"},
         {card + ",trouble=fabric-route", "degraded", R"("kind":"fabric")"},
         {card + ",trouble=fabric-set-up", "degraded", R"("kind":"fabric")"}});
  }
  EXPECT_EQ(machine.vramwalk("check --passive --device cuda:2 --exit-codes slurm").exit_code, 1);
  run({{"fabric,trouble=fabric-waiting", "pass", R"("fabric":"waiting")"}});
}

TEST_F(NvidiaHealth, TheMarginOfTemperatureIsReadInEverySample) {
  // The first reading of the first card implies a limit of 95 degrees, which its margin reaches 10 degrees sooner.
  run({{"margins,heat=40:86:1s", "incomplete", "overheating"}, {"margins,heat=93:93:1s", "incomplete", "overheating"}},
      "--duration 3s");
}

TEST_F(NvidiaHealth, NvlinksAreReadOnEveryGeneration) {
  for (const std::string target : {"sm_80", "sm_90", "sm_100"}) {
    SCOPED_TRACE(target);
    const std::string card = "nvlinks=18,target=" + target;
    run({{card, "pass", R"("nvlinks":{"switch":18})"},
         {card + ",trouble=nvlink-recovery:1s", "degraded", "peer-link-errors"},
         {card + ",trouble=nvlink-down:1s", "degraded", "1 of its 18 NVLinks went down"}},
        "--duration 2s");
  }
}

}  // namespace
}  // namespace vramwalk::test
