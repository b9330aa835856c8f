#include "fuzz/readers.h"

#include <sstream>

#include "explain/explainer.h"
#include "framework/card_support.h"
#include "framework/kpack.h"
#include "framework/library.h"
#include "history/record_store.h"
#include "judge/run_history.h"
#include "report/explanation_text.h"
#include "report/formats.h"
#include "report/redaction.h"
#include "report/targets_report.h"
#include "repro/conclusion.h"
#include "repro/reproduction.h"
#include "scheduler/planning.h"
#include "store/journal_reader.h"

namespace vramwalk::test {
namespace {

void read_suite(std::string_view bytes) {
  const SuiteSource source{"fuzz.toml", std::string(bytes)};
  outline_trial({source, {}});
  suites_json({source});
}

void report_history(const std::vector<CardRecord>& records) {
  const History history = judge_history(records, 0.05, {});
  for (const Format& format : formats()) {
    if (format.history.exists()) format.history(history, {.is_verbose = true});
  }
}

void merge_and_compare(const Result& run) {
  Fleet fleet;
  for (int copy = 0; copy < 3; ++copy) add_run(fleet, run);
  judge_fleet(fleet, {2, 2, 2});
  // Against a base in which everything is a little better, so that every change is described.
  Result base = run;
  for (TrialResult& trial : base.trials) {
    for (Measurement& measurement : trial.measurements) measurement.value *= 2;
    for (Finding& finding : trial.findings) {
      finding.range = {};
      if (finding.errors) finding.errors->errors = 0;
    }
  }
  const Comparison comparison = compare_runs(base, run, {.force = true});
  for (const Format& format : formats()) {
    if (format.fleet.exists()) format.fleet(fleet);
    if (format.comparison.exists()) format.comparison(comparison);
  }
  if (!parse_time(run.run.time)) return;
  std::vector<CardRecord> records = records_of(base);
  extend(records, records_of(run));
  report_history(records);
}

void report_in_every_way(const Result& result) {
  report_text(redacted(result), {Palette(true, 20), true});
  for (const Format& format : formats()) format.result(result);
  merge_and_compare(result);
}

void read_journal_bytes(std::string_view bytes) {
  RunHistory history;
  JournalReader reader("fuzz", [&](const Record& record) { history.add(record); });
  reader.feed(bytes);
  reader.finish();
  Result result = history.result();
  add_conclusion(result);
  report_in_every_way(parse_result(result_json(result)));
}

void read_log(std::string_view bytes) {
  // Compiling the rules takes far longer than reading a short log.
  static Explainer explainer;
  const Explanation explanation = explainer.explain_alone(bytes);
  explanation_text(explanation, "", Platform::linux_, Palette(true));
  explanation_json(explanation);
  experiments_for(explanation);
}

void read_library_bytes(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  const Framework framework{read_library(FilePart(stream)).code};
  if (framework.files.empty()) return;
  const auto cards = transformed(std::array{"sm_86", "gfx1031"}, [&](const char* target) {
    return support_for(framework, {.backend = "", .target = target, .driver = "CUDA 12.0"});
  });
  targets_text(framework, cards, {}, Palette(true));
  targets_json(framework, cards, {});
}

}  // namespace

bool read_as(std::string_view reader, std::string_view bytes) {
  try {
    if (reader == "suite") {
      read_suite(bytes);
    } else if (reader == "journal") {
      read_journal_bytes(bytes);
    } else if (reader == "result") {
      report_in_every_way(parse_result(bytes));
    } else if (reader == "benchmarks") {
      const Result result = parse_result_or_benchmarks(bytes);
      report_page(result);
      merge_and_compare(result);
    } else if (reader == "records") {
      report_history(parse_records(bytes).records);
    } else if (reader == "log") {
      read_log(bytes);
    } else if (reader == "library") {
      read_library_bytes(bytes);
    } else if (reader == "kpack") {
      std::istringstream stream{std::string(bytes)};
      kpack_targets(FilePart(stream));
    } else {
      throw std::invalid_argument("there is no such reader");
    }
  } catch (const InputError&) {
    return false;
  }
  return true;
}

}  // namespace vramwalk::test
