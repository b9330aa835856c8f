// vramwalk.exe under Wine.
#include <csignal>

#include "base/text.h"
#include "end_to_end/os/wine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr const char* kLinuxProgram = "'" BUILD_FOLDER "/vramwalk'";

// Wine's console draws blanks by moving the cursor.
std::string without_blanks(std::string_view screen) {
  std::string text;
  bool in_code = false;
  for (const char letter : screen) {
    if (!in_code && letter != '\x1b' && std::isspace(static_cast<unsigned char>(letter)) == 0) text += letter;
    in_code = letter == '\x1b' || (in_code && std::isalpha(static_cast<unsigned char>(letter)) == 0);
  }
  return text;
}

void expect_on_screen(const Finished& done, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) EXPECT_THAT(without_blanks(done.output), HasSubstr(without_blanks(text)));
}

TEST_F(Wine, PassesTheUnitTests) {
  const Finished done = machine.shell(under_wine("tests/unit_tests.exe") + " --gtest_brief=1");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_THAT(done.output, HasSubstr("[  PASSED  ]"));
}

// Windows looks for any other library in the program's folder first.
TEST_F(Wine, TheProgramLinksOnlyToKnownSystemLibraries) {
  const std::string program = "'" + built("vramwalk.exe") + "'";
  EXPECT_EQ(machine.shell("x86_64-w64-mingw32-objdump -p " + program + " | sed -n 's/.*DLL Name: //p' | xargs").output,
            "ADVAPI32.dll KERNEL32.dll msvcrt.dll ole32.dll SETUPAPI.dll SHELL32.dll\n");
}

TEST_F(Wine, TheZipHasTheProgramAndTheLicenceNotices) {
  const std::string files = machine
                                .shell("cpack --config '" + built("CPackConfig.cmake") +
                                       "' -B . >&2 && cmake -E tar tf vramwalk-*-windows-x86_64.zip")
                                .output;
  for (const char* file :
       {"vramwalk.exe", "docs/windows.md", "licenses/libre2-dev.txt", "licenses/mingw-w64-common.txt"})
    EXPECT_THAT(files, HasSubstr(std::string("x86_64/") + file + "\n"));
}

TEST_F(Wine, NoLibraryIsLoadedFromTheProgramsFolder) {
  std::filesystem::copy(built("vramwalk.exe"), machine.files().path());
  machine.files().write("nvcuda.dll", "not a library");
  machine.set_program("wine ./vramwalk.exe");
  EXPECT_EQ(run("memory=32MiB").exit_code, 0);
}

TEST_F(Wine, TestsHostMemory) {
  const Finished done = machine.vramwalk("run --json --device host --size 16MiB");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device()["tested_bytes"], 16 * kMiB);
  EXPECT_EQ(done.json["platform"], "windows");
  EXPECT_THAT(done.json["folder"], HasSubstr(R"(\AppData\Local\vramwalk\runs\)"));
}

TEST_F(Wine, ChecksHealth) {
  const std::string card = "memory=16MiB,cache=128KiB,";
  machine.install("cuda", card + "others=1;" + card + "stuck=1MiB:1:1");
  const Finished done = machine.vramwalk("check --timeout 4m --format prometheus --output gpu.prom");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(done.output, HasSubstr("FAIL: 0000:02:00.0: returned wrong data in 1 range; 1 GPU busy"));
  EXPECT_THAT(machine.files().read("gpu.prom"), HasSubstr("vramwalk_end_timestamp_seconds{"));
  EXPECT_EQ(machine.vramwalk("check --timeout 4m --passive --format prometheus --output gpu.prom").exit_code, 0);
  EXPECT_THAT(machine.files().read("gpu.prom"), HasSubstr("check-passive"));
}

TEST_F(Wine, TestsThroughVulkan) {
  machine.install("lavapipe", "");
  const Finished done = machine.vramwalk("run --json --device vulkan:0 --size 4MiB --test march");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_THAT(done.device()["name"], HasSubstr("llvmpipe"));
}

TEST_F(Wine, TestsThroughEachVersionOfHip) {
  backend = "hip6";
  for (const auto& [absent, version] :
       {std::pair{"", "HIP 6"}, {"amdhip64_7=", "HIP 6"}, {"amdhip64_7,amdhip64_6=", "HIP 5"}}) {
    SCOPED_TRACE(absent);
    load_drivers(absent);
    const Finished done = run_managed("heat=61:61:1s,stuck=8MiB+36:5:1", "--test march");
    EXPECT_THAT(done.device()["driver"], HasSubstr(version));
    EXPECT_THAT(kinds_in(done.device()), ElementsAre("corruption"));
    // HIP 5 has no LUID, so these show that its adapter was found by the address.
    EXPECT_EQ(done.device()["tested_bytes"], 28 * kMiB);
    EXPECT_EQ(done.device()["peak"]["core_celsius"], 61);
    EXPECT_EQ(done.device()["peak"]["watts"], nullptr);
    EXPECT_EQ(done.device()["health"]["vbios"], "113-SIMULATED");
    EXPECT_EQ(done.device()["uuid"], nullptr);
  }
}

TEST_F(Wine, TheOverrideIsSaidToDoNothingAndExcusesNoFailure) {
  backend = "hip6";
  const Finished done = run_managed("stuck=8MiB+36:5:1", "gfx-override --env HSA_OVERRIDE_GFX_VERSION=9.0.0");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.json["devices"].size(), 1);
  EXPECT_THAT(done.json["notes"].dump(), HasSubstr("HSA_OVERRIDE_GFX_VERSION does nothing on Windows"));
}

TEST_F(Wine, LocatesAStuckBitAndItsRerunFailsAgain) {
  machine.files().write("my suites/ü ✓.toml", "[[test]]\nprobe = 'march'\n");
  const Finished done = run("memory=32MiB,stuck=20MiB+36:5:1", R"('my suites\ü ✓.toml' --out 'résultats 日本')");
  ASSERT_THAT(kinds_in(done.device()), ElementsAre("corruption"));
  EXPECT_EQ(range_of(done.findings()[0]), (Range{(20 * kMiB) + 36, (20 * kMiB) + 40}));
  EXPECT_EQ(done.json["suite"], "ü ✓");
  EXPECT_TRUE(os::exists(machine.files().path("résultats 日本/report.html")));

  const std::string rerun = done.findings()[0]["rerun"];
  EXPECT_THAT(rerun, HasSubstr(R"(vramwalk run "my suites\ü ✓.toml" --test march)"));
  EXPECT_EQ(machine.vramwalk(rerun.substr(rerun.find(' '))).exit_code, 1);
}

TEST_F(Wine, RunsOpenOnEitherSystem) {
  machine.install("cuda", "memory=32MiB,trap=20MiB-22MiB");
  const std::string windows = under_wine("vramwalk.exe");
  for (const auto& [maker, reader] :
       {std::pair<std::string, std::string>{windows, kLinuxProgram}, {kLinuxProgram, windows}}) {
    std::filesystem::remove_all(machine.files().path("run"));
    const Finished made = machine.shell(maker + " run --json --test march --out run");
    const Finished read = machine.shell(reader + " report --json run");
    EXPECT_EQ(read.exit_code, 1);
    EXPECT_EQ(read.json, made.json);
    EXPECT_THAT(made.findings()[0]["action"], HasSubstr(maker == windows ? "Event Viewer" : "kernel log"));
    EXPECT_EQ(machine.shell(reader + " compare --json run run").json,
              machine.shell(maker + " compare --json run run").json);
    EXPECT_EQ(machine.shell(reader + " fleet --json . > merged.json").exit_code, 1);
    EXPECT_EQ(Json::parse(machine.files().read("merged.json"))["cards"].size(), 1);
    std::filesystem::remove(machine.files().path("merged.json"));
  }
}

TEST_F(Wine, EndsAHang) {
  const Finished done = run("memory=32MiB,hang=20MiB-22MiB", "--hang-timeout 2s");
  EXPECT_THAT(kinds_in(done.device()), ElementsAre("hang"));
}

TEST_F(Wine, RestartsArePacedOverAllCards) {
  const Finished done = run("memory=32MiB,trap=20MiB-22MiB;memory=32MiB,abort=20MiB-22MiB", "--test march --out run");
  for (const Json& device : done.json["devices"]) {
    ASSERT_THAT(kinds_in(device), ElementsAre("fault"));
    EXPECT_TRUE(range_of(device["findings"][0]).contains(20 * kMiB));
    EXPECT_LE(range_of(device["findings"][0]).size(), 16 * kMiB);
  }
  EXPECT_THAT(done.errors, HasSubstr("waiting for up to a minute"));
  std::vector<double> faults;
  const std::string journal = machine.files().read("run/journal.jsonl");
  for (const std::string_view line : split(trimmed(journal), '\n')) {
    const Json event = Json::parse(line);
    if (event["event"] == "device-failed" || event.value("ending", "") == "aborted") faults.push_back(event["at"]);
  }
  ASSERT_GT(faults.size(), 3);
  for (size_t i = 3; i < faults.size(); ++i) EXPECT_GE(faults[i] - faults[i - 3], 60);
}

TEST_F(Wine, ACrashIsNamedAndIsNoVerdictOnTheCard) {
  for (const auto& [keys, status] : {std::pair{"brittle,largest=8MiB", "0xC0000005 (access violation)"},
                                     {"call=cuModuleLoadData:crash", "a call of abort()"},
                                     {"kill=20MiB-22MiB", "exited with status 1"}}) {
    const Finished done = run(std::string("memory=32MiB,") + keys);
    EXPECT_EQ(done.exit_code, 3);
    EXPECT_THAT(done.findings(), IsEmpty());
    EXPECT_THAT(done.problems(), HasSubstr(status));
  }
}

TEST_F(Wine, WorkersDieWithTheSupervisor) {
  // A worker that is stuck in its driver would not notice the broken pipe.
  machine.install("cuda", "memory=32MiB,call=cuModuleLoadData:hang");
  load_drivers("nvml=");
  const pid_t process = machine.start("run --out run");
  machine.await_journal("device-found");
  EXPECT_THAT(machine.workers(), Not(IsEmpty()));
  ::kill(process, SIGKILL);
  machine.finish(process);
  EXPECT_TRUE(workers_end());
}

TEST_F(Wine, CtrlCLeavesAReport) {
  machine.install("cuda", "memory=32MiB");
  const pid_t process = machine.start("run --json --duration 5m --out run");
  machine.await_journal("test-finished");
  ::kill(process, SIGINT);
  const Finished done = machine.finish(process);
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.json["problems"].dump(), HasSubstr("stopped by Ctrl-C"));
  EXPECT_THAT(machine.files().read("run/report.html"), HasSubstr("Ctrl-C"));
}

TEST_F(Wine, ClosingTheWindowLeavesAReport) {
  machine.install("cuda", "memory=32MiB");
  const std::string program = '"' + built("vramwalk.exe") + '"';
  machine.shell(fmt::format("{} run/journal.jsonl '{} run --duration 5m --out run'",
                            under_wine("tests/close_window.exe"), program));
  EXPECT_THAT(machine.files().read("run/report.html"), HasSubstr("stopped by the closing of its window"));
  EXPECT_TRUE(workers_end());
}

TEST_F(Wine, TestsThatAllocateStayWithinTheBudget) {
  machine.files().write("mine.toml",
                        "test = [{probe='sizes'}, {probe='transfer'}, {probe='allocation', style='churn'},"
                        "{probe='allocation', style='contexts'}]");
  const Finished done = run("memory=512MiB,cache=512KiB,budget=270MiB,others=5", "mine.toml --min-coverage 1%");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device()["tested_bytes"], 10 * kMiB);
  EXPECT_EQ(done.device()["spilled_bytes"], 0);
  EXPECT_EQ(done.device()["peak"]["watts"], 270);
  EXPECT_EQ(done.device()["peak"]["other_processes"], nullptr);
}

TEST_F(Wine, MemoryThatWasMovedIsNotTested) {
  for (const std::string keys : {"trouble=budget-falls:2s", "trouble=moved", "slow=8MiB-16MiB:0.05"}) {
    SCOPED_TRACE(keys);
    const Finished done = run_managed(keys, "--duration 3s");
    EXPECT_EQ(done.exit_code, 3);
    EXPECT_THAT(done.problems(), HasSubstr("to the host's RAM, which does not count as tested"));
    EXPECT_LE(done.device()["tested_bytes"], 20 * kMiB);
  }
}

TEST_F(Wine, ASmallPageFileIsAHostLimitThatSaysHowMuchToAdd) {
  const Finished done = run_managed("commit=1044MiB");
  EXPECT_EQ(done.exit_code, 3);
  ASSERT_THAT(kinds_in(done.device()), ElementsAre("host-limit"));
  EXPECT_THAT(done.findings()[0]["action"], HasSubstr("Add at least 1024 MiB to the page file"));
  EXPECT_LE(done.device()["tested_bytes"], 20 * kMiB);
}

TEST_F(Wine, Error1455IsAnsweredWithThePageFile) {
  machine.install("cuda", "memory=32MiB,commit=64MiB");
  machine.files().write("train.log", "OSError: [WinError 1455] The paging file is too small for this operation\r\n");
  const Finished done = machine.vramwalk("repro --json train.log");
  EXPECT_EQ(done.json["conclusion"]["cause"], "host-memory");
  EXPECT_THAT(done.json["conclusion"]["next_step"], HasSubstr("Enlarge the page file"));
  EXPECT_THAT(done.json["conclusion"]["differences"], IsEmpty());
  EXPECT_THAT(done.device(1)["host_limits"].dump(), AllOf(HasSubstr("the commit limit"), HasSubstr("the page file")));
  EXPECT_THAT(done.device(1)["findings"][0]["action"], HasSubstr("Add at least 1024 MiB to the page file"));
}

TEST_F(Wine, ACardThatIsResetAgainFailsUnlessAGameIsRunning) {
  const Finished alone = run_managed("trap=8MiB-10MiB,status=702");
  EXPECT_THAT(kinds_in(alone.device()), ElementsAre("hang")) << alone.output;
  EXPECT_EQ(alone.device()["restarts"], 1);
  EXPECT_THAT(alone.errors, HasSubstr("Windows reset the GPU; the tests start again"));

  const Finished shared = run_managed("trap=8MiB-10MiB,status=702,gaming");
  EXPECT_EQ(shared.exit_code, 3);
  EXPECT_THAT(shared.problems(), HasSubstr("while another program was using it"));
}

TEST_F(Wine, AResetThatDoesNotComeBackFailsNoCard) {
  // The driver calls it a fault, and only the event log a reset.
  const Finished done = run_managed("trap=8MiB-10MiB,once=trapped,trouble=reset,when=trapped");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_THAT(done.device()["notes"].dump(), HasSubstr("did not come back when every test was repeated"));
}

TEST_F(Wine, AdviceSuitsTheSystemThatALogComesFrom) {
  const auto advice = [&](const char* log) {
    const std::string file = machine.files().write("log", log);
    std::string piped = machine.shell("cat log | " + under_wine("vramwalk.exe") + " explain -").output;
    EXPECT_EQ(replaced(machine.vramwalk("explain " + file).output, file, "-"), piped);
    return piped;
  };
  EXPECT_THAT(advice("Memory cgroup out of memory: Killed process 7\n"), HasSubstr("cgroup on Linux"));
  EXPECT_THAT(advice("VK_ERROR_DEVICE_LOST\n"), HasSubstr("Event Viewer"));
  EXPECT_THAT(advice("nothing\n"), HasSubstr("wevtutil"));
}

TEST_F(Wine, EachCardGetsThisRunsEventsAboutIt) {
  const Finished done = run("memory=32MiB;memory=32MiB,trouble=driver-event:2s", "--duration 4s");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_THAT(done.device(0)["notes"].dump(), Not(HasSubstr("nvlddmkm")));
  EXPECT_THAT(done.device(1)["notes"].dump(),
              HasSubstr("Event ID 153 from source nvlddmkm: Error occurred on GPUID: 200"));
}

// Wine itself has no D3DKMTQueryAdapterInfo, and no events.
TEST_F(Wine, WhatWindowsDoesNotTellIsUnknown) {
  load_drivers("nvml=;wevtapi=b");
  const Finished done = run_managed("", "--size 8MiB");
  EXPECT_EQ(done.exit_code, 0) << done.output;
  EXPECT_EQ(done.device()["peak"]["core_celsius"], nullptr);
  EXPECT_THAT(done.device()["notes"].dump(), HasSubstr("does not tell this card's memory budget"));
}

TEST_F(Wine, ACardWithoutADriverIsNotPassedOver) {
  const std::string key = R"('HKLM\System\CurrentControlSet\Enum\PCI\VEN_10DE&DEV_2484)";
  const std::string add = "wine reg add " + key + R"(\1' /f /v )";
  machine.shell(add + R"(CompatibleIDs /t REG_MULTI_SZ /d 'PCI\VEN_10DE&DEV_2484\0PCI\CC_0300' && )" + add +
                "DeviceDesc /d 'Simulated RTX' && " + add + "ClassGUID /d '{4d36e968-e325-11ce-bfc1-08002be10318}'");
  backend = "hip6";
  const Finished done = run_managed("", "--test march");
  machine.shell("wine reg delete " + key + "' /f");
  EXPECT_EQ(done.device()["verdict"], "pass");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.json["problems"].dump(), HasSubstr("Simulated RTX cannot be tested: Windows has it"));
}

TEST_F(Wine, ADoubleClickRunsTheStandardSuiteOpensTheReportAndWaits) {
  machine.install("cuda", "memory=32MiB");
  // Wine hands a page to this program.
  const std::string browser =
      machine.files().write("bin/xdg-open", "#!/bin/sh\necho \"$1\" >'" + machine.files().path("opened") + "'\n");
  std::filesystem::permissions(browser, std::filesystem::perms::owner_all);
  machine.set("PATH", machine.files().path("bin:") + os::environment("PATH").value_or(""));
  const Finished done = in_own_window(
      "",
      R"(seen march; printf '\003'; seen Press; seen report.html opened; sleep 1; [ -e over ] || touch waited; printf x)");
  EXPECT_EQ(done.exit_code, 3);
  expect_on_screen(done, {"cuda:0  Simulated card", "run its `standard` test on every card. That takes about 6 min",
                          R"(\Desktop\vramwalk reports\)", "Press a key"});
  EXPECT_TRUE(os::exists(machine.files().path("waited")));
  EXPECT_THAT(os::read_attribute(machine.files().path("opened")).value_or(""), HasSubstr("report.html"));
}

TEST_F(Wine, ADroppedLogIsExplained) {
  const std::string log = machine.files().write("my ü.log", "Display driver nvlddmkm stopped responding\r\n");
  const Finished done = in_own_window("'Z:" + log + "'", "seen Press; sleep 1; printf x");
  EXPECT_EQ(done.exit_code, 0);
  expect_on_screen(done, {"watchdog", "vramwalk repro \"Z:" + log + '"', "Press a key"});
  // With a command, the program is someone's script.
  std::filesystem::remove(machine.files().path("over"));
  EXPECT_THAT(in_own_window("suites", "seen never").output, AllOf(HasSubstr("standard"), Not(HasSubstr("Press"))));
}

}  // namespace
}  // namespace vramwalk::test
