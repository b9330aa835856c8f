// Commands and advice that suit the system of a run.
#include "model/platform.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "driver_messages/lookup.h"
#include "explain/advice.h"
#include "report/explanation_text.h"
#include "unit/recorded_run.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Platform, QuotesAsItsShellDoes) {
  EXPECT_EQ(shell_word(Platform::linux_, R"(it's a\b)"), R"('it'\''s a\b')");
  for (const auto& [text, word] : {std::pair{R"(C:\logs\a.log)", R"(C:\logs\a.log)"},
                                   {"", R"("")"},
                                   {"it's A=1,2", R"("it's A=1,2")"},
                                   {R"(C:\my runs\)", R"("C:\my runs\\")"},
                                   {R"(a\"b)", R"("a\\\"b")"}})
    EXPECT_EQ(shell_word(Platform::windows, text), word);
}

TEST(Platform, AdviceOnWindowsNamesNoToolOfLinux) {
  std::vector<std::string> advice{explanation_text({}, "", Platform::windows, Palette(false))};
  DeviceInfo card = RecordedRun::card(0);
  card.platform = Platform::windows;
  for (const KindRow& row : kFindingKinds)
    advice.push_back(result_with({Found{{row.kind}}}, card).trials.at(0).findings.at(0).action);
  for (u64 xid = 1; xid < 200; ++xid) advice.push_back(report_for_xid(xid, Platform::windows).action);
  for (const Rule& rule : rule_book().rules) {
    if (rule.facts.contains("os") && rule.facts.at("os") == "Linux") continue;
    for (const auto& [cause, weight] : rule.causes) advice.push_back(next_step_for(cause, rule, {}, Platform::windows));
  }
  for (const std::string& text : advice) {
    for (const char* word : {"sudo", "dmesg", "kernel log", "/dev/", "cgroup", "Reset the GPU,", "{"})
      EXPECT_THAT(text, Not(HasSubstr(word)));
  }
}

TEST(Platform, OfTheRunAndNotOfTheReaderChoosesTheAdvice) {
  DeviceInfo card = RecordedRun::card(0);
  const auto action = [&] { return result_with({DeviceFailed{"", true}}, card).trials.at(0).findings.at(0).action; };
  EXPECT_THAT(action(), HasSubstr("kernel log"));
  card.platform = Platform::windows;
  EXPECT_THAT(action(), HasSubstr("Event Viewer"));
}

TEST(Platform, ALuidTellsWhichDevicesAreOneCard) {
  const auto device = [](const char* pci, std::optional<u64> luid) {
    return DeviceInfo{.backend = "", .pci = pci, .uuid = "GPU-same-for-the-model", .luid = luid};
  };
  EXPECT_TRUE(is_twin(device("0001:01:00.0", 7), device("0000:01:00.0", 7)));
  EXPECT_FALSE(is_twin(device("0000:01:00.0", 7), device("", 8)));
  EXPECT_TRUE(is_twin(device("0000:01:00.0", std::nullopt), device("0000:01:00.0", 8)));
  EXPECT_FALSE(is_same_card(device("", 7), device("", 8)));
}

}  // namespace
}  // namespace vramwalk::test
