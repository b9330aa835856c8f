// The lines here are made up, from the drivers' message formats.
#include "driver_messages/lookup.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "driver_messages/table.h"

namespace vramwalk {
namespace {

std::string judged(const DriverReported& report) { return name_of(report.verdict) + " " + name_of(report.cause); }

std::string judged_line(std::string_view line) {
  const auto report = report_for_line(line, Platform::linux_);
  return report ? judged(*report) : "nothing";
}

TEST(DriverMessages, GiveAnXidOneMeaningAsANumberAndInALine) {
  for (u32 xid = 1; xid < 200; ++xid) {
    const auto in_line = report_for_line(fmt::format("NVRM: Xid (PCI:0000:01:00): {}, pid=7", xid), Platform::linux_);
    EXPECT_EQ(in_line.value_or(DriverReported{}).meaning, report_for_xid(xid, Platform::linux_).meaning) << xid;
  }
  EXPECT_EQ(judged(report_for_xid(48, Platform::linux_)), "fail vram");
  EXPECT_EQ(judged(report_for_xid(63, Platform::linux_)), "degraded vram");
  EXPECT_EQ(judged(report_for_xid(480, Platform::linux_)), "pass driver");
  EXPECT_EQ(report_for_xid(79, Platform::linux_).text, "Xid 79");
  EXPECT_EQ(judged(report_for_lost_gpu(Platform::linux_)), "fail bus-or-power");
}

TEST(DriverMessages, TakeTheGravestRuleThatFitsALine) {
  for (const auto& [line, expected] :
       {std::pair{"NVRM: Xid (PCI:0000:01:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 04", "fail interconnect"},
        {"NVRM: Xid (PCI:0000:01:00): 149, NETIR_LINK_EVT Nonfatal XC0 i0 Link 04", "pass interconnect"},
        {"amdgpu 0000:41:00.0: amdgpu: 2 uncorrectable hardware errors detected in umc block", "fail vram"},
        {"amdgpu 0000:41:00.0: amdgpu: 0 uncorrectable hardware errors detected in umc block", "nothing"},
        {"amdgpu 0000:41:00.0: amdgpu: ring gfx_0.0.0 timeout, signaled seq=4", "pass watchdog"},
        {"nvidia 0000:01:00.0: Unable to change power state from D3cold to D0", "fail bus-or-power"},
        {"snd_hda_intel 0000:01:00.1: Unable to change power state from D3cold to D0", "nothing"}})
    EXPECT_EQ(judged_line(line), expected) << line;
}

// `explain` takes this line for a supposition, since a forum post could read so. A program can have any name.
TEST(DriverMessages, AreNotReadAsProse) {
  EXPECT_EQ(judged_line("NVRM: Xid (PCI:0000:01:00): 79, pid=7, name=it was ruled out"), "fail bus-or-power");
}

TEST(DriverMessages, WithAVerdictSayWhatToDo) {
  const RuleTables tables(driver_message_files());
  for (const toml::table* rule : tables.rules()) {
    if (!rule->contains("verdict")) continue;
    EXPECT_THAT(text_of(*rule, "verdict"), ::testing::AnyOf("fail", "degraded"));
    EXPECT_NE(text_of(*rule, "next"), "") << text_of(*rule, "means");
  }
}

}  // namespace
}  // namespace vramwalk
