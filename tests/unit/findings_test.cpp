// Findings, measurements and the stored result, from events alone.
#include <gmock/gmock.h>

#include "os/files.h"
#include "report/formats.h"
#include "store/run_folder.h"
#include "unit/recorded_run.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;

Event wrong_unit(u32 unit, u64 count = 1) {
  return Found{{.kind = FindingKind::miscalculation,
                .subject = {Component::multiprocessor, unit, "fp32"},
                .message = "a sum came out wrong",
                .count = count}};
}

TEST(Findings, OfEveryKindReachTheVerdictAndEveryReport) {
  for (const KindRow& row : kFindingKinds) {
    const Result result = result_with({Found{{.kind = row.kind, .message = "it went amiss"}}});
    EXPECT_EQ(result.verdict, row.verdict) << row.heading;
    EXPECT_THAT(result.summary, HasSubstr(std::string(row.phrase.substr(0, row.phrase.find('{')))));
    EXPECT_EQ(result.trials.at(0).findings.at(0).action, row.action);
    for (const Format& format : formats()) {
      if (format.name == "csv") continue;  // it lists samples, and not findings
      const bool is_one_line = format.name == "line" || format.name == "nagios";
      if (row.verdict == Verdict::pass && (format.name == "junit" || is_one_line)) continue;
      const std::string report = format.result(result, Palette(false));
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
  EXPECT_THAT(result_text(result, Palette(false)),
              HasSubstr("Wrong result: multiprocessor 5, fp32\n    3 runs of a sum came out wrong"));
  EXPECT_THAT(result_json(result), HasSubstr(R"("subject": "multiprocessor",)"));

  const Result base = result_with({wrong_unit(5)});
  EXPECT_EQ(compare_runs(base, result, 0.05, false).trials.at(0).new_findings.size(), 1);
  EXPECT_EQ(compare_runs(base, result_with({wrong_unit(5, 100)}), 0.05, false).trials.at(0).grown_findings.size(), 1);
}

TEST(Findings, OfEveryKindAreInTheSchemaAndTheManual) {
  const auto text_of = [](const char* file) {
    return os::read_all(os::open_to_read(os::Path(SOURCE_FOLDER) / file), kMiB);
  };
  const std::string schema = text_of("results/result.schema.json");
  const std::string manual = text_of("docs/results.md");
  for (const KindRow& row : kFindingKinds) {
    if (row.kind == FindingKind::unknown) continue;
    EXPECT_TRUE(schema.find('"' + name_of(row.kind) + '"') != std::string::npos) << name_of(row.kind);
    EXPECT_TRUE(manual.find('`' + name_of(row.kind) + '`') != std::string::npos) << name_of(row.kind);
  }
}

TEST(Measurements, OfAnyUnitArePrintedAndCompared) {
  const auto measured = [](double teraflops, double nanoseconds) {
    const Measured event{
        {{"matrix", teraflops, 0.001, "TFLOP/s", {{"type", "fp16"}}}, {"latency", nanoseconds, 0.001, "ns"}}};
    return parse_result(result_json(result_with({event})));
  };
  const Result base = measured(800, 500);
  EXPECT_THAT(result_text(base, Palette(false)), HasSubstr("matrix (type fp16) 800 TFLOP/s"));
  EXPECT_THAT(result_html(base), HasSubstr("500 ns"));
  EXPECT_EQ(compare_runs(base, measured(900, 400), 0.05, false).verdict, Verdict::pass);
  EXPECT_EQ(compare_runs(base, measured(700, 500), 0.05, false).verdict, Verdict::fail);
  EXPECT_EQ(compare_runs(base, measured(800, 600), 0.05, false).verdict, Verdict::fail);
}

TEST(Formats, AreRaisedOnlyByWhatAnOlderReaderWouldMisread) {
  const Event rate = Measured{{{"read", 190}}};
  EXPECT_EQ(result_with({rate, wrong_bit(3)}).run.format, 1);
  EXPECT_EQ(format_of(rate), 1);
  EXPECT_THAT(encode(Record{0, "", rate}),
              HasSubstr(R"("event":"rates-measured","rates":[{"name":"read","gbps":190.0,"noise":null}]})"));
  EXPECT_EQ(format_of(Measured{{{"read", 190, {}, "ns"}}}), 2);
  EXPECT_EQ(format_of(wrong_unit(1)), 2);

  HealthRead read{.health = {}, .log_position = {}, .is_last = true};
  read.health.alarms = {alarms::kNeedsReset};
  EXPECT_EQ(result_with({read}).run.format, 2) << "format 1 has no alarms, and would pass the card";
}

TEST(Results, AreReadBackWithEveryFieldThatWasWritten) {
  size_t runs = 0;
  for (const os::Path& folder : os::entries_of(SOURCE_FOLDER "/tests/stored_runs/format-1")) {
    RunHistory history;
    read_journal(folder, [&](const Record& record) { history.add(record); });
    const std::string written = result_json(history.result());
    EXPECT_EQ(result_json(parse_result(written)), written) << folder;
    ++runs;
  }
  EXPECT_GT(runs, 20);
}

}  // namespace

}  // namespace vramwalk::test
