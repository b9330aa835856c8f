// Burn-in, and the telemetry of every suite.
#include <gmock/gmock.h>

#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class BurnIn : public OnMachine {
 protected:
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
  for (const Json& test : card(0)["tests"])
    EXPECT_TRUE(test["status"] == "finished" || test.value("reason", "").starts_with("the chip kernels")) << test;
  EXPECT_EQ(card(0)["peak"]["memory_celsius"], 46);
  EXPECT_THAT(card(0)["timeline"]["gbps"].dump(), ::testing::ContainsRegex("[0-9]"));

  ASSERT_THAT(kinds_in(card(1)), Contains("corruption"));
  EXPECT_GE(card(1)["findings"][0]["first_celsius"], 60);
  EXPECT_GE(card(1)["findings"][0]["first_seconds"], 2);

  EXPECT_EQ(card(2)["verdict"], "degraded");
  EXPECT_THAT(card(2)["findings"].dump(), HasSubstr("ECC corrected 3 new errors"));
  EXPECT_THAT(card(3)["findings"].dump(),
              AllOf(HasSubstr("hardware-event"), HasSubstr("PCIe bus: Xid 79"), HasSubstr("Restart the machine")));
  EXPECT_EQ(card(4)["verdict"], "incomplete");
  EXPECT_THAT(card(4)["problems"][0], HasSubstr("it shuts down at 95 °C"));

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

}  // namespace
}  // namespace vramwalk::test
