#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "base/stopwatch.h"
#include "base/text.h"
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kWatchedCard = "memory=8MiB,cache=128KiB";

auto holding(const std::string& text) {
  return [text](std::string_view row) { return row.find(text) != std::string_view::npos; };
}

class Watch : public OnMachine {
 protected:
  Watch() { machine.install("cuda", kWatchedCard); }

  // Until the rows that come on standard output from now on are enough.
  void await_output(const std::function<bool(const std::vector<std::string_view>&)>& are_enough) {
    const size_t start = machine.files().read("output").size();
    for (const Stopwatch watch; watch.seconds() < 120; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
      const std::string rows = machine.files().read("output").substr(start);
      if (are_enough(split(rows, '\n'))) return;
    }
    ADD_FAILURE() << "the rows never came:\n" << machine.files().read("output");
  }

  void await_rows(const std::string& text, std::ptrdiff_t count) {
    await_output([&](const auto& rows) { return std::ranges::count_if(rows, holding(text)) >= count; });
  }

  void await_rates_of_each_card(int cards, std::ptrdiff_t count) {
    await_output([&](const auto& rows) {
      const auto with_rates = filtered(rows, holding(" GB/s"));
      for (int card = 0; card < cards; ++card) {
        if (std::ranges::count_if(with_rates, holding(fmt::format("cuda:{}", card))) < count) return false;
      }
      return true;
    });
  }

  void overclock(int mhz) {
    std::filesystem::rename(machine.files().write("next", std::to_string(mhz)), machine.files().path("overclock"));
  }

  Finished interrupt(pid_t process) {
    ::kill(process, SIGINT);
    return machine.finish(process);
  }
};

TEST_F(Watch, NamesTheClocksAtWhichRetriesAndErrorsBegin) {
  machine.install("cuda", fmt::format("{},name=GeForce,consumer,noise=0.01,overclock=overclock:200:600,"
                                      "flaky=1MiB-2MiB:7:0.00002",
                                      kWatchedCard));
  machine.files().write("output", "");
  const pid_t process = machine.start("watch --every 500ms --out run");
  for (const int raised : {0, 200, 400}) {
    overclock(raised);
    await_rows(fmt::format("0 errors (0 new)  memory {} MHz", 3000 + raised), 7);
  }
  overclock(600);
  await_rows("memory 3600 MHz", 5);
  overclock(200);
  await_rows("(0 new)  memory 3200 MHz", 3);
  const Finished done = interrupt(process);
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(done.output, ContainsRegex("\\([1-9][0-9]* new\\)  memory 3600 MHz"));
  EXPECT_THAT(
      done.output,
      AllOf(::testing::ContainsRegex("\\+400 +3400 MHz[^\n]*highest clean"), says("stopped rising beyond +200 MHz"),
            HasSubstr("only when overclocked, at +600 MHz. Stay at or below +200 MHz.\n"),
            says("+200 or less in MSI Afterburner, which is +400 in LACT"), HasSubstr("memory 3600 MHz (+600)"),
            Not(HasSubstr("power cap")), HasSubstr("cuda:0: this does not test the memory at the clock of games"),
            Not(HasSubstr("\x1b"))));

  const Finished stored = machine.vramwalk("report run --json");
  EXPECT_THAT(kinds_in(stored.device()), ::testing::Each("corruption"));
  const Json& steps = stored.device()["memory_clocks"]["steps"];
  ASSERT_EQ(steps.size(), 4);
  EXPECT_EQ(steps[3]["errors"], sum_of(stored.findings(), [](const Json& each) { return each["errors"].get<u64>(); }));
  EXPECT_THAT(machine.files().read("run/report.html"),
              AllOf(HasSubstr("By memory clock"), HasSubstr("Clocks over time")));
}

TEST_F(Watch, ARateThatFallsIsToldFromThrottling) {
  std::string cards;
  for (const char* trouble :
       {"retries", "throttle", "retries,others=1", "retries,geforce", "retries,unlisted", "retries,gaming"})
    cards += fmt::format("{},when=now,trouble={};", kWatchedCard, trouble);
  machine.install("cuda", cards);
  machine.files().write("output", "");
  const pid_t process = machine.start("watch --every 1s --out run");
  await_rates_of_each_card(6, 4);
  machine.files().write("now", "");
  await_rates_of_each_card(6, 8);
  interrupt(process);

  const Finished done = machine.vramwalk("report run --json");
  EXPECT_THAT(kinds_in(done.device(0)), ::testing::ElementsAre("rate-drop"));
  EXPECT_THAT(kinds_in(done.device(1)), ::testing::ElementsAre("throttling"));
  EXPECT_THAT(done.device(2)["notes"].dump(), HasSubstr("while another process"));
  EXPECT_THAT(done.device(3)["notes"].dump(), HasSubstr("clocks cannot be read"));
  EXPECT_THAT(done.device(4)["notes"].dump(), HasSubstr("Other processes cannot be seen"));
  EXPECT_THAT(done.device(5)["notes"].dump(), HasSubstr("while another process"));
  for (size_t index = 0; index < 6; ++index) EXPECT_EQ(done.device(index)["verdict"], index == 0 ? "degraded" : "pass");
}

TEST_F(Watch, CtrlCEndsAHealthyCardWithAPassThatIsStored) {
  for (const char* arguments : {"", "--duration 1h"}) {
    std::filesystem::remove_all(machine.files().path("run"));
    const pid_t process = machine.start(fmt::format("watch --json --every 100ms --out run {}", arguments));
    machine.await_journal("load-measured");
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    const Finished done = interrupt(process);
    EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
    EXPECT_THAT(done.errors, ContainsRegex("0:00:[0-9]+  cuda:0 .* 0 errors"));
    EXPECT_EQ(machine.vramwalk("report run --json").json, done.json);
  }
}

TEST_F(Watch, CtrlCAtOnceAfterTheWorkerFreezesIsNoPass) {
  machine.files().write("output", "");
  const pid_t process = machine.start("watch --every 100ms");
  await_rows(" GB/s  0 errors", 10);
  for (const pid_t worker : machine.workers()) ::kill(worker, SIGSTOP);
  const Finished done = interrupt(process);
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.output, AllOf(HasSubstr("may have hung"), Not(HasSubstr("highest clean"))));
}

TEST_F(Watch, EndsAfterItsDurationAndItsRerunFailsAgain) {
  machine.install("cuda", fmt::format("{0};{0},stuck=1MiB:3:1", kWatchedCard));
  const Finished done = machine.vramwalk("watch --duration 1s --json");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_EQ(done.device(0)["verdict"], "pass");
  EXPECT_THAT(done.errors, ContainsRegex("cuda:1 .* [1-9][0-9]* errors"));
  const std::string rerun = done.device(1)["findings"][0]["rerun"];
  EXPECT_EQ(machine.vramwalk(replaced(rerun, "vramwalk ", "")).exit_code, 1) << rerun;
}

TEST_F(Watch, AReaderThatStallsDoesNotHoldUpTheTest) {
  // The pipe is full from the start, and is read only once the run is stored.
  const Finished done = machine.shell(
      "(head -c 65536 /dev/zero; '" BUILD_FOLDER
      "/vramwalk' watch --duration 1s --every 50ms --out run) | "
      "(for try in $(seq 600); do test -e run/report.html && echo stored && break; sleep 0.1; done; tr -d '\\0')");
  EXPECT_THAT(done.output, AllOf(::testing::StartsWith("stored"), ContainsRegex("0 errors \\(0 new\\).*PASS: ")));
}

TEST_F(Watch, EndsWhenNothingReadsItAnyMore) {
  const Finished done =
      machine.shell("timeout 60 '" BUILD_FOLDER "/vramwalk' watch --every 200ms --out run | head -n 8");
  EXPECT_THAT(machine.files().read("run/journal.jsonl"), HasSubstr("the end of its output"));
  EXPECT_THAT(done.errors, HasSubstr("cannot write to standard output"));
}

TEST_F(Watch, RefusesTrialsThatWouldNeverStart) {
  const Finished refused = machine.vramwalk("watch --env A=1,2");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.errors, HasSubstr("give --duration"));
  EXPECT_EQ(machine.vramwalk("watch --env A=1,2 --duration 100ms").exit_code, 0);
}

TEST_F(Watch, FollowsTheClockOfAnAmdCard) {
  machine.install("cuda", "");
  machine.install("hip6", kWatchedCard);
  machine.put_amd_attribute("hwmon/hwmon0/freq2_input", "1250000000");
  machine.put_amd_attribute("subsystem_vendor", "0x1da2\n");
  const Finished done = machine.vramwalk("watch --duration 1s --json");
  EXPECT_EQ(done.device()["memory_clocks"]["highest_clean_mhz"], 1250);
  EXPECT_EQ(done.device()["health"]["board_maker"], "Sapphire");
}

TEST_F(Watch, ALongRunShowsTheSameFiguresOnAPipe) {
  const Finished done = machine.vramwalk("run --duration 6s");
  EXPECT_THAT(done.errors,
              ContainsRegex("GB/s  0 errors \\(0 new\\)  memory 3125 MHz 46°C  core 1900 MHz 40°C  270 W"));
}

TEST_F(Watch, CanBeEndedThoughNothingReadsItsReport) {
  machine.stall_output();
  const pid_t process = machine.start("watch --out run");
  machine.await_journal("test-finished");
  // The first signal ends the run, and a later one the wait to print it.
  std::jthread signals([process](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::seconds(2))) ::kill(process, SIGTERM);
  });
  EXPECT_EQ(machine.finish(process).exit_code, -SIGTERM);
  signals.request_stop();
  EXPECT_THAT(machine.files().read("run/result.json"), HasSubstr("verdict"));
}

}  // namespace
}  // namespace vramwalk::test
