// The two writers, on documents that the test makes.
#include "report/writers.h"

#include <gmock/gmock.h>

#include "support/report_text.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

constexpr const char* kLongWords =
    "This sentence is long enough to need more than one line of 80 columns at 200 GB/s, and names "
    "`vramwalk run standard --device cuda:0` as the next step.";

// Every text of every kind of block is `text`.
Document document_with(const std::string& text) {
  const Blocks blocks{Heading{text, Verdict::fail},
                      Sentence{text, text},
                      AdviceBlock{{text, text}},
                      CommandLine{"Next", text},
                      Quote{"It says", {text}},
                      FindingBlock{Verdict::fail, text, text, {text}},
                      Table{text, {text, text}, {{text, Cell(text, Verdict::pass)}}, text},
                      Map{text, 1, {}, {text}},
                      Grid{{{text, {kWrong}}}},
                      Chart{text, text, text, {{text, {{1, 2}, {2, 3}}}}, {{1, 2, text}}, Level{2, text}}};
  return {Verdict::fail, text, text, blocks, {{text, blocks}}, {Sentence{text}}, text, text, text};
}

TEST(Writers, EscapeEveryText) {
  const Document document = document_with("<q>\"\x1b[2J`<q>`");
  EXPECT_THAT(write_html(document),
              AllOf(HasSubstr("&lt;q&gt;&quot;\\x1b"), Not(HasSubstr("<q>")), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(write_text(document, {.is_verbose = true}), AllOf(HasSubstr("<q>\"\\x1b"), Not(HasSubstr("\x1b"))));
}

TEST(Writers, ShowTheDetailsOnlyWhenAsked) {
  const Document document{Verdict::pass, "PASS", "good.", {}, {{"More", {Sentence{"trivia"}}}}};
  EXPECT_THAT(write_text(document, {}), AllOf(Not(HasSubstr("trivia")), HasSubstr("--verbose")));
  EXPECT_THAT(write_text(document, {.is_verbose = true}), AllOf(HasSubstr("trivia"), Not(HasSubstr("--verbose"))));
  EXPECT_THAT(write_html(document), HasSubstr("<details><summary>More</summary>\n<p>trivia</p>"));
}

TEST(Writers, FitATerminalAndBreakNoCommandOrFigure) {
  const Document document{
      Verdict::fail,
      "FAIL",
      kLongWords,
      {Heading{kLongWords}, Sentence{kLongWords, "Note"}, Table{"", {}, {{"Label", kLongWords}}}, Map{"", kGiB}}};
  for (size_t columns = 50; columns <= 100; ++columns) {
    const std::string text = write_text(document, {Palette(false, columns)});
    for (const std::string_view line : split(text, '\n')) {
      EXPECT_LE(width_of(line), columns) << text;
      EXPECT_EQ(std::ranges::count(line, '`') % 2, 0) << text;
      EXPECT_FALSE(line.ends_with("200")) << text;
    }
    EXPECT_THAT(text, says(std::string("Label ") + kLongWords));
  }
}

TEST(Writers, KeepTheFirstAndTheLastLineOfAPipeWhole) {
  const Document document{
      Verdict::pass, "PASS", kLongWords, {}, {}, {Sentence{kLongWords, "Not covered"}, CommandLine{"Next", "go"}}};
  EXPECT_THAT(write_text(document, {}), AllOf(StartsWith(std::string("PASS: ") + kLongWords + "\n"),
                                              EndsWith(std::string("\nNot covered: ") + kLongWords + " Next: go\n")));
}

TEST(Writers, ShowCommandsAsCodeButLeaveAUsersWordsAlone) {
  const Document document{
      Verdict::pass, "PASS", "", {Sentence{"run `a --b`"}, Sentence{"my `c`", "", Sentence::Style::verbatim}}};
  EXPECT_THAT(write_html(document),
              AllOf(HasSubstr("run <code><span>a</span> <span>--b</span></code>"), HasSubstr("my `c`")));
}

}  // namespace
}  // namespace vramwalk::test
