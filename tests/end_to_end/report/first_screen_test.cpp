// A report answers on the first screen of a terminal, and its page says the same.
#include <gmock/gmock.h>
#include <utf8.h>

#include "base/text.h"
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class FirstScreen : public OnMachine {
 protected:
  void run(const std::vector<std::string>& cards, const std::string& arguments) {
    const auto small = [](const std::string& card) { return "name=X1,memory=32MiB,cache=256KiB," + card; };
    machine.install("cuda", joined(transformed(cards, small), ";"));
    machine.vramwalk(arguments);
  }

  // Returns the text, for what else it must say.
  std::string expect_answer(const std::string& command, const std::string& label, const std::string& answer,
                            const std::string& advice) {
    constexpr int kLines = 24;
    const std::string terminal = fmt::format("stty cols 80; '{}/vramwalk' {}", BUILD_FOLDER, command);
    std::string text =
        replaced(machine.shell("NO_COLOR=1 script -qec \"" + terminal + "\" /dev/null").output, "\r", "");
    const auto lines_taken = [](std::string_view line) {
      return std::max<std::ptrdiff_t>(1, (utf8::distance(line.begin(), line.end()) + 79) / 80);
    };
    EXPECT_LE(sum_of(split(trimmed(text), '\n'), lines_taken), kLines) << text;
    EXPECT_THAT(unwrapped(text), AllOf(StartsWith(label + ": " + answer), HasSubstr("What to do: " + advice)));
    EXPECT_EQ(text.find("What to do"), text.rfind("What to do"));
    page = machine.vramwalk(command + " --format html").output;
    EXPECT_THAT(page.substr(0, page.find("<details>")),
                AllOf(HasSubstr(">" + label + "</span> " + answer), HasSubstr(advice)));
    return text;
  }

  std::string page;
};

TEST_F(FirstScreen, OfAHealthyCardSaysThatItsRateIsNormal) {
  run({"ecc"}, "run");
  EXPECT_THAT(expect_answer("report", "PASS", "Simulated X1 returned the right data", "Nothing"),
              AllOf(says("Normal speed: it reads at 168 GB/s, 84% of its peak"), Not(HasSubstr("VBIOS")),
                    says("give its folder to `vramwalk report -v`")));
  EXPECT_THAT(machine.vramwalk("report --verbose").output, AllOf(HasSubstr("VBIOS"), says("march passed")));
  run({"trouble=throttle"}, "run");
  EXPECT_THAT(machine.vramwalk("report").output, says("Note: The card was held back by heat."));
  run({"gbps=100,peak=200"}, "run");
  EXPECT_THAT(expect_answer("report", "PASS", "Simulated X1", "Close other programs"), says("Low speed: it reads at"));
}

TEST_F(FirstScreen, OfEightCardsHasARowForEach) {
  std::vector<std::string> cards(8, "ecc");
  run(cards, "run");
  EXPECT_THAT(expect_answer("report", "PASS", "all 8 cards (Simulated X1) passed.", "Nothing"),
              AllOf(says("none is over 1% behind"), says("cuda:7 pass 93.7% 168 GB/s")));
  cards[5] = "ecc,gbps=182,peak=200";
  run(cards, "run");
  EXPECT_THAT(expect_answer("report", "PASS", "all 8 cards", "Close other programs"),
              AllOf(says("Uneven speed"), says("cuda:5 is 8% behind")));
}

TEST_F(FirstScreen, OfAStuckBitAndOfAFailedRepairNamesTheCell) {
  run({"stuck=5MiB:1:1"}, "run --out before");
  expect_answer("report", "FAIL", "Simulated X1 has one bad memory cell.", "Return the card");
  run({"stuck=5MiB:1:1"}, "run --out after");
  expect_answer("compare before after", "STILL FAILS", "Simulated X1 has one bad memory cell.",
                "If it was repaired between the runs, the repair did not work.");
}

TEST_F(FirstScreen, OfAFakeCardGivesItsRealSize) {
  run({"alias=16MiB-32MiB:0"}, "run");
  expect_answer("report", "FAIL", "Simulated X1 has less memory than it claims: about 16 MiB, not 32 MiB.",
                "Return the card.");
  EXPECT_THAT(page, AllOf(Not(HasSubstr("by bit")), Not(HasSubstr("Run it again"))));
}

TEST_F(FirstScreen, OfAGtx970SaysThatItsSlowPartIsByDesign) {
  run({"name=GTX 970,memory=64MiB,slow=48MiB-56MiB:0.143"}, "run map");
  EXPECT_THAT(expect_answer("report", "PASS", "Simulated GTX 970 returned the right data", "Nothing"),
              says("is by design"));
  EXPECT_LT(page.find("Read rate across the memory"), page.find("<details>"));
}

TEST_F(FirstScreen, OfAFleetNamesItsWorstCardAndItsOutliers) {
  for (const auto& [node, card] : {std::pair{"a", "ecc"}, {"b", "stuck=5MiB:1:1"}, {"c", "gbps=184,peak=200"}}) {
    machine.set("VRAMWALK_NODE_NAME", node);
    run({"ecc", std::string("ecc,") + card}, std::string("run --out job/") + node);
  }
  expect_answer("fleet job", "FAIL",
                "5 pass, 1 fail on 3 nodes; 1 unlike the others. Simulated X1 (b cuda:1) has one bad memory cell.",
                "Take b cuda:1 out of service. Check the settings, the cooling and the slot of c cuda:1.");
  EXPECT_LT(page.find(R"(<span>b</span><span><i class="right"></i><i class="wrong"></i>)"), page.find("<h2>"));
}

TEST_F(FirstScreen, WithoutARunIsOfTheLatestWhereverThatIs) {
  EXPECT_THAT(machine.vramwalk("report").errors, HasSubstr("there is no run in"));
  run({"ecc"}, "run");
  run({"stuck=5MiB:1:1"}, "run --out 'my run'");
  EXPECT_EQ(machine.shell("mkdir away && cd away && '" BUILD_FOLDER "/vramwalk' report").exit_code, 1);
  machine.shell("rm -r 'my run'");
  const Finished gone = machine.vramwalk("report");
  EXPECT_EQ(gone.exit_code, 2) << "and not the earlier pass";
  EXPECT_THAT(gone.errors, HasSubstr("my run', and is no longer there"));
  // As after an upgrade from a release that kept no record.
  machine.shell("rm home/.local/state/vramwalk/latest-run");
  EXPECT_EQ(machine.vramwalk("report").exit_code, 0);
}

}  // namespace
}  // namespace vramwalk::test
