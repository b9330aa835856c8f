// `vramwalk check`, and --expect-gpus.
#include <fmt/core.h>

#include "base/text.h"
#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::StartsWith;

class Check : public OnMachine {
 protected:
  static constexpr const char* kStuckBit = "stuck=1MiB:1:1";

  Check() { machine.log_to_kernel("Linux version 6.8.0"); }

  void install(const std::vector<std::string>& cards, const std::string& library = "cuda") {
    std::string all;
    for (const std::string& card : cards) all += "memory=16MiB,cache=128KiB," + card + ";";
    machine.install(library, all);
  }

  Finished check(const std::vector<std::string>& cards, const std::string& arguments = "") {
    install(cards);
    return machine.vramwalk("check " + arguments);
  }

  std::vector<os::Path> kept(const std::string& verdict) {
    return os::entries_of(machine.files().path("home/.local/state/vramwalk/checks/" + verdict));
  }
};

TEST_F(Check, APassIsOneLineAndLeavesOnlyItsRecord) {
  const Finished done = check({"", ""}, "--expect-gpus 2");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_EQ(done.output, "PASS: 2 GPUs passed (28 MiB of memory tested, cores not)\n");
  EXPECT_EQ(done.errors, "");
  EXPECT_THAT(machine.shell("find home -type f").output, ::testing::MatchesRegex("[^\n]*/history/[^\n]*jsonl\n"));
}

TEST_F(Check, TestsTheChipToo) {
  const Finished done = check({"memory=4MiB,kernels=ptx,units=2,unit=1:fp32:3:1"}, "--timeout 4m --hang-timeout 2m");
  EXPECT_THAT(done.output, StartsWith("FAIL: 0000:01:00.0: computed wrong results on multiprocessor 1;"));
}

TEST_F(Check, TheFirst80BytesSayWhatIsWrongAndWhere) {
  for (const auto& [card, words] :
       {std::pair{kStuckBit, "FAIL: 0000:02:00.0: returned wrong data"},
        {"trap=3MiB", "FAIL: 0000:02:00.0: faulted"},
        {"trouble=recovery-1", "needs a reset"},
        {"trouble=recovery-2", "needs a restart"},
        {"trouble=uncorrected", "3 uncorrectable errors"},
        {"trouble=remap-failed", "could not be retired"},
        {"trouble=xid-79", "no longer on the PCIe bus"},
        {"trouble=remap-pending", "DEGRADED: 0000:02:00.0: a bad row or page waits to be retired"},
        {"trouble=power-brake", "a power brake"},
        {"trouble=slowdown", "a hardware slowdown"}}) {
    const std::string line = check({"", card}).output;
    EXPECT_THAT(line.substr(0, 80), AllOf(HasSubstr(words), HasSubstr("0000:02:00.0")));
    EXPECT_EQ(line.find('\n'), line.size() - 1) << line;
  }
  EXPECT_THAT(check({"trouble=remap-pending", "kernels=dead", kStuckBit}).output, StartsWith("FAIL: 0000:03:00.0"));
}

TEST_F(Check, APassiveCheckOpensNoCard) {
  const std::string untouchable = "call=cuDevicePrimaryCtxRetain:crash,";
  const Finished done =
      check({untouchable + kStuckBit, "trouble=recovery-1", "trouble=thermal-slowdown"}, "--passive --json");
  EXPECT_EQ(done.device(0)["verdict"], "pass");
  EXPECT_EQ(done.device(0)["passive"], "asked");
  EXPECT_EQ(done.device(0)["tested_bytes"], 0);
  EXPECT_EQ(done.device(1)["findings"][0]["rerun"], "vramwalk check --passive --device 0000:02:00.0");
  EXPECT_THAT(kinds_in(done.device(2)), ::testing::ElementsAre("slowdown"));
  EXPECT_EQ(machine.vramwalk("report --json " + done.json["folder"].get<std::string>()).json, done.json);
}

TEST_F(Check, APassiveCheckThatCanReadNothingIsNoPass) {
  EXPECT_THAT(check({"call=nvmlInit_v2:9"}, "--passive").output,
              StartsWith("INCOMPLETE: 0000:01:00.0: neither its counters"));
  EXPECT_THAT(check({"ecc,geforce"}, "--passive").output, StartsWith("INCOMPLETE: 0000:01:00.0: its ECC counters"));
  EXPECT_THAT(check({"call=nvmlInit_v2:9,busy=8MiB"}).output, StartsWith("INCOMPLETE: 0000:01:00.0: it is busy, and"));
  EXPECT_EQ(check({"consumer"}, "--passive").exit_code, 0);
}

TEST_F(Check, ABusyCardIsNotOpenedAndIsSaidToBeBusy) {
  for (const std::string sign : {"others=1", "mps", "unlisted,busy=2MiB"}) {
    const Finished done = check({"call=cuDevicePrimaryCtxRetain:crash," + sign});
    EXPECT_EQ(done.output, "PASS: 1 GPU busy and checked passively, with no memory test (0000:01:00.0)\n") << sign;
  }
  EXPECT_EQ(check({"others=1,trouble=uncorrected"}).exit_code, 1);
  // An idle X server is no job.
  EXPECT_EQ(check({std::string("drawing,") + kStuckBit}).exit_code, 1);
  // Where the telemetry shows no program, the free memory does.
  EXPECT_EQ(check({"geforce,busy=8MiB"}, "--json").device()["passive"], "busy");
}

TEST_F(Check, TellsABusyAmdCardFromAnIdleOne) {
  install({kStuckBit}, "hip6");
  machine.put_amd_attribute("ras/umc_err_count", "ue: 0\nce: 0\n");
  machine.files().write("root/sys/class/kfd/kfd/topology/nodes/1/gpu_id", "77");
  machine.files().write("root/sys/class/kfd/kfd/proc/9/vram_77", "0");
  EXPECT_THAT(machine.vramwalk("check").output, StartsWith("FAIL: 0000:41:00.0: returned wrong data"));

  machine.files().write("root/sys/class/kfd/kfd/proc/9/vram_77", std::to_string(kGiB));
  EXPECT_THAT(machine.vramwalk("check").output, StartsWith("PASS: 1 GPU busy"));

  machine.shell("rm -r root/sys/class/kfd/kfd/proc");
  machine.put_amd_attribute("mem_info_vram_total", std::to_string(16 * kMiB));
  machine.put_amd_attribute("mem_info_vram_used", std::to_string(2 * kMiB));
  EXPECT_THAT(machine.vramwalk("check").output, StartsWith("PASS: 1 GPU busy"));
  machine.put_amd_attribute("ras/umc_err_count", "ue: 1\nce: 0\n");
  EXPECT_EQ(machine.vramwalk("check").exit_code, 1);
}

TEST_F(Check, ANarrowLinkIsDegradedOnlyWhereNothingElseExplainsIt) {
  EXPECT_THAT(check({"trouble=lanes"}, "--passive --json").device()["notes"].dump(), HasSubstr("x4 of 16"));
  machine.put_in_wide_slot(1);
  EXPECT_THAT(check({"trouble=lanes"}, "--passive").output,
              StartsWith("DEGRADED: 0000:01:00.0: its PCIe link is x4, though card and slot can do x16"));
  EXPECT_EQ(check({"trouble=x8"}, "--passive").exit_code, 4);
  for (const std::string card : {"", "trouble=narrow-slot", "trouble=generation", "consumer,trouble=x8"})
    EXPECT_EQ(check({card}, "--passive").exit_code, 0) << card;
}

TEST_F(Check, AMissingCardFailsHereAndInRun) {
  machine.files().write("root/proc/driver/nvidia/gpus/0000:09:00.0/information", "Model: H100\nDevice Minor: 1\n");
  machine.files().write("root/dev/nvidia1", "");
  EXPECT_THAT(check({"", "integrated,memory=8MiB"}, "--passive --expect-gpus 2").output,
              StartsWith("FAIL: found 1 of 2 expected GPUs; no driver reaches 0000:09:00.0;"));

  machine.shell("rm -r root/proc");
  install({"", ""});
  EXPECT_EQ(machine.vramwalk("run --expect-gpus 2 --device cuda:1").exit_code, 0);
  const Finished done = machine.vramwalk("run --expect-gpus 3 --json --out run");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.json["summary"], "found 2 of 3 expected GPUs; of 2 devices, 2 passed.");
  EXPECT_EQ(machine.vramwalk("report run --json").json, done.json);
  EXPECT_THAT(machine.vramwalk("report run --format junit").output, HasSubstr("<failure message=\"found 2 of 3"));
  EXPECT_THAT(machine.vramwalk("fleet run").output, AllOf(StartsWith("FAIL: 2 pass"), HasSubstr("found 2 of 3")));
}

TEST_F(Check, CardsThatCouldNotBeCountedAreNotMissing) {
  EXPECT_THAT(check({"call=cuInit:hang"}, "--expect-gpus 1 --timeout 4s").output,
              StartsWith("INCOMPLETE: the GPUs could not be counted"));
  // Out of memory, a fabric that is still starting, and MPS.
  for (const std::string status : {"2", "802", "805"})
    EXPECT_EQ(check({"call=cuInit:" + status}, "--expect-gpus 1").exit_code, 3) << status;
  EXPECT_THAT(check({"call=cuInit:999"}, "--expect-gpus 1").output,
              StartsWith("FAIL: found 0 of 1 expected GPU (cuda: the driver does not start"));
}

TEST_F(Check, CardsAreNotMissingWhereNoLibraryCouldShowThem) {
  for (const std::string name :
       {"libcuda.so.1", "libamdhip64.so.5", "libamdhip64.so.6", "libamdhip64.so.7", "libamdhip64.so"})
    machine.files().write("broken/" + name, "");
  machine.set("LD_LIBRARY_PATH", machine.files().path("broken"));
  EXPECT_THAT(machine.vramwalk("check --expect-gpus 1").output,
              StartsWith("INCOMPLETE: the GPUs could not be counted: the library"));
}

TEST_F(Check, ALostCardIsNoBadInputEvenIfItIsNamed) {
  const std::string named = "--device cuda:0 --device 0000:02:00.0";
  EXPECT_THAT(
      check({kStuckBit}, named + " --expect-gpus 2").output,
      StartsWith(
          "FAIL: found 1 of 2 expected GPUs; 0000:01:00.0: returned wrong data in 1 range; 0000:02:00.0 is not there"));
  EXPECT_EQ(check({kStuckBit}, named + " --expect-gpus 1").exit_code, 2);
}

// Without the limit, each of these would outlast the test.
TEST_F(Check, EndsAtItsTimeoutWhateverHangs) {
  const std::string patient = " --setup-timeout 1h --hang-timeout 1h";
  for (const std::string card :
       {"call=cuInit:hang", "call=cuDevicePrimaryCtxRetain:hang", "trouble=stuck-nvml", "hang=3MiB"}) {
    install({card});
    const Finished done = machine.finish(machine.start("check --timeout 1s" + patient));
    EXPECT_EQ(done.exit_code, 3) << card;
    EXPECT_THAT(done.output, AllOf(StartsWith("INCOMPLETE: "), HasSubstr("--timeout"))) << card;
  }
  // The supervisor itself reads this file, and a pipe that nothing writes to never opens.
  install({""});
  machine.shell("mkdir -p root/proc/driver/nvidia/gpus/a && mkfifo root/proc/driver/nvidia/gpus/a/information");
  const Finished done = machine.finish(machine.start("check --timeout 3s --format nagios" + patient));
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.output, StartsWith("VRAMWALK UNKNOWN: "));
}

TEST_F(Check, AFailureOutlivesTheTimeoutAndAHangIsOne) {
  install({"hang=3MiB", kStuckBit});
  EXPECT_THAT(machine.finish(machine.start("check --timeout 10s --hang-timeout 1h")).output,
              StartsWith("FAIL: 0000:02:00.0"));
  EXPECT_THAT(check({"hang=3MiB"}, "--hang-timeout 2s").output, StartsWith("FAIL: 0000:01:00.0: hung"));
}

TEST_F(Check, ExitsAsEachHookExpects) {
  const std::vector<std::string> cards{"", "trouble=remap-pending", "call=nvmlInit_v2:9", "trouble=recovery-1"};
  for (const auto& [options, codes] : std::vector<std::pair<std::string, std::vector<int>>>{
           {"", {0, 4, 3, 1, 2}},
           {"--exit-codes slurm", {0, 1, 0, 1, 0}},
           {"--exit-codes slurm --fail-on fail", {0, 0, 0, 1, 0}},
           {"--exit-codes=nagios", {0, 1, 3, 2, 3}},
           {"--format nagios", {0, 1, 3, 2, 3}},
           {"--exit-codes npd", {0, 1, 2, 1, 2}},
           {"--format nagios --exit-codes slurm", {0, 1, 0, 1, 0}},
           {"--exit-codes slurm --fail-on degraded", {0, 1, 0, 1, 0}},
           {"--exit-codes npd --fail-on degraded,incomplete", {0, 1, 1, 1, 2}}}) {
    std::vector<int> seen = transformed(
        cards, [&, &with = options](const auto& card) { return check({card}, "--passive " + with).exit_code; });
    seen.push_back(check({""}, "--timeout soon " + options).exit_code);
    EXPECT_EQ(seen, codes) << options;
  }
  EXPECT_EQ(check({"kernels=dead", "trouble=remap-pending"}, "--exit-codes slurm --fail-on degraded").exit_code, 1);
  EXPECT_THAT(check({""}, "--exit-codes slrum").errors, HasSubstr("did you mean 'slurm'?"));
  EXPECT_EQ(check({""}, "--fail-on pass").exit_code, 2);
}

TEST_F(Check, DrainsANodeForWhateverMakesACardUnfitForAJob) {
  for (const std::string card : {"trouble=power-brake", "trouble=thermal-slowdown", "trouble=channel-repair",
                                 "trouble=tpc-repair", "heat=94:94:1s", "heat=120:120:1s", "trouble=stuck-nvml"})
    EXPECT_EQ(check({card}, "--passive --exit-codes slurm --setup-timeout 2s").exit_code, 1) << card;
  EXPECT_EQ(check({"call=cuInit:hang"}, "--exit-codes slurm --setup-timeout 1s").exit_code, 1);
  for (const std::string card : {"trouble=corrected", "trouble=remapped-rows", "others=1"})
    EXPECT_EQ(check({card}, "--exit-codes slurm").exit_code, 0) << card;
  EXPECT_THAT(check({"heat=120:120:1s"}).output, HasSubstr("is at 120 °C, and it shuts down at 95 °C"));
}

TEST_F(Check, JudgesTheRateOfItsMarch) {
  const Finished done = check({"memory=32MiB,gbps=20,peak=200"}, "--json --exit-codes slurm");
  EXPECT_THAT(kinds_in(done.device()), ::testing::ElementsAre("low-rate"));
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(check({""}, "--format prometheus").output, HasSubstr("\nvramwalk_gpu_read_bytes_per_second{"));
}

TEST_F(Check, FindsAStuckBitInThePageOfItsCounters) {
  for (const std::string offset : {"16MiB", "16MiB+4", "16MiB+8", "16MiB+16"})
    EXPECT_EQ(check({"stuck=" + offset + ":3:1"}, "--exit-codes slurm").exit_code, 1) << offset;
}

TEST_F(Check, TestsAnIdleMigInstanceAndCountsCardsNotInstances) {
  const std::string instance = "name=H100 MIG 1g.10gb,mig";
  const Finished done = check({instance + ",others=1,busy=2MiB", instance + ",parent=0," + kStuckBit}, "--json");
  EXPECT_EQ(done.device(0)["passive"], "busy");
  EXPECT_THAT(kinds_in(done.device(1)), ::testing::ElementsAre("corruption"));
  EXPECT_THAT(check({instance, instance + ",parent=0"}, "--expect-gpus 2").output, StartsWith("FAIL: found 1 of 2"));
}

TEST_F(Check, OnlyItTakesAHooksExitCodes) {
  check({kStuckBit}, "--out run");
  EXPECT_EQ(machine.vramwalk("report run --exit-codes slurm").exit_code, 2);
}

TEST_F(Check, SpeaksAsANagiosPlugin) {
  const Finished done = check({"", kStuckBit}, "--format nagios --out 'a|b'");
  EXPECT_THAT(done.output, MatchesRegex("VRAMWALK CRITICAL: 0000:02:00.0[^|\n]* \\|( [a-z]+=[0-9.]+(B|s)?;;;0)+\n"));
  const Finished stored = machine.vramwalk("report 'a|b' --format nagios");
  EXPECT_EQ(stored.output, done.output);
  EXPECT_EQ(stored.exit_code, 2);
  EXPECT_THAT(machine.vramwalk("report nowhere --format nagios").output, StartsWith("VRAMWALK UNKNOWN: cannot read"));
}

TEST_F(Check, WritesMetricsWholeAndLeavesOutWhatIsUnknown) {
  machine.files().write("metrics/gpu.prom", "old");
  machine.shell("ln metrics/gpu.prom being-read");
  const Finished done = check({"", "consumer"}, "--format prometheus --output metrics/gpu.prom");
  EXPECT_THAT(done.output, StartsWith("PASS: 2 GPUs"));
  EXPECT_EQ(machine.files().read("being-read"), "old");
  EXPECT_THAT(os::entries_of(machine.files().path("metrics")), SizeIs(1));
  EXPECT_THAT(
      machine.files().read("metrics/gpu.prom"),
      AllOf(HasSubstr("\nvramwalk_verdict{suite=\"check\",verdict=\"pass\"} 1\n"),
            HasSubstr(
                "\nvramwalk_gpu_lifetime_corrected_errors{suite=\"check\",device=\"cuda:0\",pci=\"0000:01:00.0\"} 2\n"),
            Not(HasSubstr("corrected_errors{suite=\"check\",device=\"cuda:1\""))));

  machine.shell("mkfifo pipe");
  for (const std::string file : {"nowhere/gpu.prom", "pipe"}) {
    const Finished refused = check({""}, "--format prometheus --output " + file);
    EXPECT_EQ(refused.exit_code, 3);
    EXPECT_THAT(refused.errors, HasSubstr("--output: "));
  }
  EXPECT_EQ(check({kStuckBit}, "--output nowhere/gpu.prom").exit_code, 1);
}

TEST_F(Check, AStoredRunsMetricsSayWhenItEnded) {
  check({""}, "--out run");
  Json result = Json::parse(machine.files().read("run/result.json"));
  result.update({{"started", "2026-03-01T00:00:00Z"}, {"seconds", 90}});
  machine.files().write("run/result.json", result.dump());
  EXPECT_THAT(machine.vramwalk("report run --format prometheus").output,
              HasSubstr("\nvramwalk_end_timestamp_seconds{suite=\"check\"} 1772323290\n"));
}

TEST_F(Check, KeepsTheLatestFailuresAndTheirRerunFailsAgain) {
  const std::string folder = "home/.local/state/vramwalk/checks/fail/";
  for (int day = 1; day <= 25; ++day) {
    const std::string name = fmt::format("2020-01-{:02}T000000Z", day);
    machine.files().write(folder + name + "/journal.jsonl", "");
    machine.files().write(folder + name + "/.prunable", name);
  }
  machine.files().write(folder + "1-for-the-vendor/journal.jsonl", "");
  check({"kernels=dead"});
  EXPECT_THAT(kept("fail"), SizeIs(26));

  machine.set("CUDA_VISIBLE_DEVICES", "1");
  const Finished done = check({"", kStuckBit}, "--json");
  ASSERT_THAT(kept("fail"), SizeIs(21));
  EXPECT_EQ(kept("fail")[1].filename(), "2020-01-07T000000Z");
  EXPECT_EQ(done.json["folder"], kept("fail").back().string());
  EXPECT_THAT(kept("pass"), IsEmpty());

  machine.unset("CUDA_VISIBLE_DEVICES");
  EXPECT_EQ(machine.vramwalk(replaced(done.findings()[0]["rerun"].get<std::string>(), "vramwalk ", "")).exit_code, 1);
}

TEST_F(Check, PrunesNoRunThatTheUserHasNamedOrAddedTo) {
  const std::string folder = "home/.local/state/vramwalk/checks/fail/";
  const auto fail = [&](const std::string& more = "") {
    return check({"trouble=recovery-1"}, "--passive --json " + more).json["folder"].get<std::string>();
  };
  machine.shell("mv " + fail() + " " + folder + "1042");
  const std::string added_to = fail();
  machine.shell("touch " + added_to + "/rma.txt");
  fail("--out " + folder + "007");
  for (int run = 0; run < 22; ++run) fail();
  EXPECT_THAT(kept("fail"), SizeIs(23));
  for (const std::string& name :
       {machine.files().path(folder + "1042"), machine.files().path(folder + "007"), added_to})
    EXPECT_TRUE(os::exists(name + "/result.json")) << name;
}

TEST_F(Check, KeepsARunWhoseFolderIsTaken) {
  check({""}, "--out run");
  const std::string before = machine.files().read("run/result.json");
  const Finished done = check({kStuckBit}, "--out run");
  EXPECT_EQ(done.exit_code, 1);
  ASSERT_THAT(kept("fail"), SizeIs(1));
  EXPECT_THAT(done.errors, HasSubstr("This run goes to " + kept("fail")[0].parent_path().string()));
  EXPECT_EQ(machine.files().read("run/result.json"), before);
}

TEST_F(Check, WritesIntoWhatItsOutputLeadsTo) {
  machine.shell("ln -s /proc/self/fd/1 stdout && ln -s later link && echo old | tee log >private && chmod 640 private");
  EXPECT_EQ(check({""}, "--passive --output stdout >>log").exit_code, 0);
  EXPECT_THAT(machine.files().read("log"), MatchesRegex("old\nPASS: [^\n]*\n"));
  check({""}, "--passive --output link");
  EXPECT_THAT(machine.files().read("later"), StartsWith("PASS: "));
  check({""}, "--passive --output private");
  EXPECT_EQ(machine.shell("stat -c %a private && head -c 4 private").output, "640\nPASS");
}

TEST_F(Check, WritesItsFileThoughNothingReadsItsOutput) {
  install({kStuckBit});
  machine.stall_output();
  EXPECT_EQ(machine.vramwalk("check --timeout 5s --format prometheus --output metrics").exit_code, 1);
  EXPECT_THAT(machine.files().read("metrics"), HasSubstr("verdict=\"fail\"} 1"));
}

TEST_F(Check, AFolderThatCannotBeWrittenChangesNoVerdict) {
  machine.files().write("home", "a file");
  const Finished done = check({kStuckBit});
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.output, "FAIL: 0000:01:00.0: returned wrong data in 1 range\n");
  EXPECT_THAT(done.errors, HasSubstr("the run is not stored"));
  EXPECT_EQ(check({""}, "--out home/run").exit_code, 0);
  machine.unset("HOME");
  EXPECT_EQ(check({kStuckBit}).exit_code, 1);
}

}  // namespace
}  // namespace vramwalk::test
