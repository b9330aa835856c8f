// HTML, JUnit and redaction.
#include <gmock/gmock.h>

#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kHostile = "<script>alert(\"x\")</script>&'\x1b[2J\x01\xef\xbf\xbf]]>";

class Reports : public OnMachine {
 protected:
  void run(const std::string& cards, const std::string& arguments) {
    machine.install("cuda", cards);
    machine.vramwalk(arguments);
  }

  // The pages are well-formed XML too, which a slip in escaping would break.
  std::string well_formed(const std::string& command) {
    machine.files().write("checked.xml", machine.vramwalk(command).output);
    const Finished checked = machine.shell("xmllint --noout checked.xml");
    EXPECT_EQ(checked.exit_code, 0) << command << "\n" << checked.errors;
    return machine.files().read("checked.xml");
  }

  std::string query(const std::string& path) {
    return machine.shell("xmllint --xpath '" + path + "' checked.xml").output;
  }
};

TEST_F(Reports, TextStaysTextInEveryFormat) {
  const std::string card = "memory=8MiB,cache=128KiB,stuck=1MiB:3:1,name=" + std::string(kHostile);
  machine.set("SLURMD_NODENAME", kHostile);
  machine.files().write("log", std::string(kHostile) + " CUDA_ERROR_ASSERT");
  run(card, "repro log --out '<b>run' --env 'A=<i>,\"'");
  for (const std::string command :
       {"report '<b>run' --format html", "report '<b>run' --format junit", "fleet '<b>run' --format html",
        "compare '<b>run' '<b>run' --format html", "compare '<b>run' '<b>run' --format junit", "history --format html",
        "history --format junit"}) {
    EXPECT_THAT(well_formed(command), AllOf(HasSubstr("&lt;script&gt;alert(&quot;x&quot;)"), Not(HasSubstr("<script")),
                                            Not(HasSubstr("<b>run")), Not(HasSubstr("<i>"))));
  }
  for (const std::string command :
       {"report '<b>run'", "fleet '<b>run'", "compare '<b>run' '<b>run'", "history", "explain log", "list"}) {
    EXPECT_THAT(machine.vramwalk(command).output,
                AllOf(HasSubstr("<script>"), Not(HasSubstr("\x1b")), Not(HasSubstr("\x01"))))
        << command;
    EXPECT_THAT(machine.vramwalk(command + " --json").json.dump(), HasSubstr("<script>"));
  }
}

TEST_F(Reports, JunitFailsWhateverIsNotAPass) {
  const std::string small = "memory=16MiB,cache=128KiB";
  run(small + ";" + small + ",stuck=5MiB:3:1;" + small + ",kernels=dead;" + small + ",slow=0-4MiB:0.3",
      "run --out run");
  well_formed("report run --format junit");
  EXPECT_THAT(query("count(//testsuite[1]/testcase/*)"), ::testing::StartsWith("0"));
  EXPECT_THAT(query(R"(string(//testsuite[2]/testcase[@name="march"]/failure/@message))"), HasSubstr("stuck"));
  EXPECT_THAT(query("string(//testsuite[3]/@errors)"), ::testing::StartsWith("1"));
  EXPECT_THAT(query(R"(string(//testsuite[4]/testcase[@name="speed-map"]/failure))"),
              HasSubstr("vramwalk run quick --test speed-map"));

  run("", "run --out none");
  EXPECT_THAT(well_formed("report none --format junit"), HasSubstr("<error message=\"no GPU was found"));
}

TEST_F(Reports, RedactionLeavesOutWhatIdentifiesAMachine) {
  machine.set("SLURMD_NODENAME", "secret-node.example");
  machine.files().write(
      "log",
      "Mar  3 04:05:06 other-secret kernel: CUDA_ERROR_ASSERT on secret-node secret-node: /home/secret/a.py, "
      R"(C:\Users\Top secret\a.py, )"
      "GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1");
  run("memory=8MiB,cache=128KiB,stuck=1MiB:3:1", "repro log --out secret-run");
  EXPECT_THAT(machine.files().read("secret-run/report.html"),
              AllOf(HasSubstr("secret-node"), HasSubstr("GPU-a1a1"), HasSubstr("165000000")));
  for (const std::string format : {"text", "json", "html", "junit"}) {
    const Finished done = machine.vramwalk("report secret-run --redact --format " + format);
    EXPECT_EQ(done.exit_code, 1);
    EXPECT_THAT(done.output, AllOf(HasSubstr("stuck"), Not(HasSubstr("secret")), Not(HasSubstr("a1a1")),
                                   Not(HasSubstr("165000000"))))
        << format;
  }
}

TEST_F(Reports, ThePageOpensInABrowserWithItsCharts) {
  if (machine.shell("command -v chromium").exit_code != 0) GTEST_SKIP() << "there is no Chromium";
  machine.files().write(
      "all.toml",
      "test = [{probe = 'march'}, {probe = 'speed-map'}, {probe = 'sizes'}, {probe = 'load', time = '1s'}]");
  run("memory=16MiB,cache=128KiB,stuck=5MiB:3:1,slow=8MiB-12MiB:0.3,name=" + std::string(kHostile),
      "run all.toml --out run");
  machine.unset("LD_LIBRARY_PATH");
  const Finished shown = machine.shell(
      "chromium --headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking "
      "--disable-component-update "
      "--host-resolver-rules='MAP * ~NOTFOUND' --dump-dom --screenshot=page.png file://$PWD/run/report.html");
  EXPECT_THAT(shown.output, AllOf(HasSubstr(">FAIL</span>"), HasSubstr("What to do:"), HasSubstr("across the memory"),
                                  HasSubstr("by size of buffer and pattern"), HasSubstr("Errors by bit"),
                                  HasSubstr("Temperature over time"),
                                  HasSubstr("<code><span>vramwalk</span> <span>run</span> <span>all.toml</span>")));
  EXPECT_THAT(shown.output, AllOf(Not(HasSubstr("<script")), Not(HasSubstr("://")), Not(HasSubstr("nan"))));
  EXPECT_THAT(shown.output, Not(HasSubstr("Power over time"))) << "a flat line without errors says nothing";
  EXPECT_GT(machine.files().read("page.png").size(), 10 * kKiB);
}

}  // namespace
}  // namespace vramwalk::test
