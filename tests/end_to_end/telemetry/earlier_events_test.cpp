// What the kernel logged against a card before the run.
#include <fmt/core.h>

#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;

class EarlierEvents : public OnMachine {
 protected:
  EarlierEvents() { machine.install("cuda", "memory=8MiB,cache=128KiB;memory=8MiB,cache=128KiB"); }

  void log_xid(int number, double seconds_ago = 0) {
    machine.log_to_kernel(fmt::format("NVRM: Xid (PCI:0000:02:00): {}, pid=41, name=job", number), seconds_ago);
  }

  int check(const std::string& arguments = "") { return machine.vramwalk("check --passive " + arguments).exit_code; }
};

TEST_F(EarlierEvents, ThatAreFatalFailOnlyTheirCard) {
  log_xid(31);
  EXPECT_EQ(check(), 0) << "that was the job's own fault";
  log_xid(119);
  for (const std::string command : {"check", "run"}) {
    const Finished done = machine.vramwalk(command + " --json");
    EXPECT_EQ(done.device(0)["verdict"], "pass");
    ASSERT_THAT(kinds_in(done.device(1)), ::testing::ElementsAre("hardware-event"));
    EXPECT_THAT(done.device(1)["findings"][0]["message"],
                HasSubstr("before this run: NVRM: Xid (PCI:0000:02:00): 119"));
  }
}

TEST_F(EarlierEvents, StandUntilTheDriverIsLoadedAgainOrTheCardIsReset) {
  for (const std::string afresh : {"NVRM: loading NVIDIA UNIX x86_64 Kernel Module  580.65.06",
                                   "NVRM: GPU at PCI:0000:02:00: GPU-0123", "nvidia 0000:02:00.0: reset done"}) {
    log_xid(48);
    machine.log_to_kernel("nvidia 0000:01:00.0: reset done");
    EXPECT_EQ(check(), 1);
    machine.log_to_kernel(afresh);
    EXPECT_EQ(check(), 0) << afresh;
  }
}

TEST_F(EarlierEvents, CountOnlySinceTheGivenTime) {
  log_xid(119, 20);
  EXPECT_EQ(check("--since 10m"), 1);
  EXPECT_EQ(check("--since 15s"), 0);
  EXPECT_EQ(check("--since 0"), 0);
  EXPECT_EQ(check("--since yesterday"), 2);
}

TEST_F(EarlierEvents, FailOnceWhereTheyAreAcknowledged) {
  const std::string option = "--acknowledged state/seen";
  log_xid(119);
  EXPECT_EQ(check(option), 1);
  EXPECT_EQ(check(option), 0);
  EXPECT_EQ(check(), 1);
  log_xid(119);
  EXPECT_EQ(check(option), 1);
  machine.files().write("root/proc/sys/kernel/random/boot_id", "another-boot");
  EXPECT_EQ(check(option), 1);
}

TEST_F(EarlierEvents, ThatCannotBeReadAreSaidToBeUnread) {
  EXPECT_THAT(machine.vramwalk("check").output, ::testing::EndsWith("; the kernel's log could not be read\n"));
  EXPECT_THAT(machine.vramwalk("run").output, HasSubstr("the kernel's log (unreadable)"));
  log_xid(31);
  EXPECT_THAT(machine.vramwalk("run").output, ::testing::Not(HasSubstr("the kernel's log")));
}

}  // namespace
}  // namespace vramwalk::test
