// Findings and measurements, from events alone.
#include <gmock/gmock.h>

#include "os/files.h"
#include "report/formats.h"
#include "unit/recorded_run.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::string source_text(const char* file) {
  return os::read_all(os::open_to_read(os::Path(SOURCE_FOLDER) / file), kMiB);
}

// From the table of findings, which users go by.
std::string verdict_in_manual(FindingKind kind) {
  const std::string manual = source_text("docs/reference.md");
  for (const std::string_view line : split(manual, '\n')) {
    const auto cells = split(line, '|');
    if (cells.size() < 5 || line.find('`' + name_of(kind) + '`') == std::string_view::npos) continue;
    for (const std::string_view cell : {cells[1], cells[2]}) {
      if (const std::string name = replaced(trimmed(cell), "`", ""); enum_named<Verdict>(name)) return name;
    }
  }
  return "";
}

Event wrong_unit(u32 unit, u64 count = 1) {
  return Found{{.kind = FindingKind::miscalculation,
                .subject = {Component::multiprocessor, unit, "fp32"},
                .message = "a sum came out wrong",
                .count = count}};
}

TEST(Findings, OfEveryKindReachTheVerdictAndEveryReport) {
  for (const KindRow& row : kFindingKinds) {
    const Result result = result_with({Found{{.kind = row.kind, .message = "it went amiss"}}});
    EXPECT_EQ(name_of(result.verdict), verdict_in_manual(row.kind)) << name_of(row.kind);
    EXPECT_THAT(result.summary, AllOf(StartsWith("cuda:0 "), Not(HasSubstr("{"))));
    EXPECT_THAT(result.trials.at(0).findings.at(0).action, AllOf(EndsWith("."), Not(HasSubstr("{"))));
    for (const Format& format : formats()) {
      if (format.name == "csv") continue;  // it lists samples, and not findings
      const bool is_one_line = format.name == "line" || format.name == "nagios";
      if (row.verdict == Verdict::pass && (format.name == "junit" || is_one_line)) continue;
      const std::string report = format.result(result);
      if (is_one_line) {
        const std::string phrase(row.phrase.substr(0, row.phrase.find('{')));
        EXPECT_THAT(report,
                    ::testing::AnyOf(HasSubstr("0000:00:00.0: it went amiss"), HasSubstr("0000:00:00.0: " + phrase)));
      } else {
        EXPECT_THAT(report, HasSubstr(format.name == "prometheus" ? name_of(row.kind) : "it went amiss"))
            << format.name;
      }
    }
  }
}

TEST(Findings, AreKeptApartByTheirSubjectAndAddUpWithinIt) {
  const Result result = parse_result(result_json(result_with({wrong_unit(5), wrong_unit(7), wrong_unit(5, 2)})));
  ASSERT_EQ(result.trials.at(0).findings.size(), 2);
  EXPECT_EQ(result.trials[0].findings[0].subject, (Subject{Component::multiprocessor, 5, "fp32"}));
  EXPECT_THAT(report_text(result),
              HasSubstr("Wrong result: multiprocessor 5, fp32\n    3 runs of a sum came out wrong"));
  EXPECT_THAT(result_json(result), HasSubstr(R"("subject": "multiprocessor",)"));

  const Result base = result_with({wrong_unit(5)});
  EXPECT_EQ(compare_runs(base, result, {}).trials.at(0).new_findings.size(), 1);
  EXPECT_EQ(compare_runs(base, result_with({wrong_unit(5, 100)}), {}).trials.at(0).grown_findings.size(), 1);
}

TEST(Findings, OfEveryKindAreInTheSchema) {
  const std::string schema = source_text("results/result.schema.json");
  for (const KindRow& row : kFindingKinds) EXPECT_THAT(schema, HasSubstr('"' + name_of(row.kind) + '"'));
}

TEST(Measurements, OfAnyUnitArePrintedAndCompared) {
  const auto measured = [](double teraflops, double nanoseconds) {
    const Measured event{
        {{"matrix", teraflops, 0.001, "TFLOP/s", {{"type", "fp16"}}}, {"latency", nanoseconds, 0.001, "ns"}}};
    return parse_result(result_json(result_with({event})));
  };
  const Result base = measured(800, 500);
  EXPECT_THAT(report_text(base), says("matrix (type fp16) 800 TFLOP/s"));
  EXPECT_THAT(report_page(base), HasSubstr("500 ns"));
  EXPECT_EQ(compare_runs(base, measured(900, 400), {}).verdict, Verdict::pass);
  EXPECT_EQ(compare_runs(base, measured(700, 500), {}).verdict, Verdict::fail);
  EXPECT_EQ(compare_runs(base, measured(800, 600), {}).verdict, Verdict::fail);
}

}  // namespace

}  // namespace vramwalk::test
