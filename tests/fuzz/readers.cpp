#include "fuzz/readers.h"

#include "analysis/run_history.h"
#include "report/comparison_report.h"
#include "report/fleet_report.h"
#include "report/html/pages.h"
#include "report/json.h"
#include "report/junit.h"
#include "report/stored_result.h"
#include "report/text.h"
#include "report/triage_text.h"
#include "supervisor/journal_reader.h"
#include "supervisor/planning.h"
#include "triage/explainer.h"
#include "triage/redaction.h"
#include "triage/reproduction.h"

namespace vramwalk::test {
namespace {

void read_suite(std::string_view bytes) {
  const SuiteSource source{"fuzz.toml", std::string(bytes)};
  outline_trial({source, {}});
  suites_json({source});
}

void merge_and_compare(const StoredRun& run) {
  const Fleet fleet = merge_fleet({run, run, run}, {2, 2, 2});
  fleet_text(fleet, Palette(false));
  fleet_json(fleet);
  fleet_html(fleet);

  // Against a base in which everything is a little better, so that every change is described.
  StoredRun base = run;
  for (StoredTrial& trial : base.trials) {
    for (StoredRate& rate : trial.rates) rate.value *= 2;
    for (StoredFinding& finding : trial.findings) {
      for (auto& [what, severity] : finding.severities) severity = {};
    }
  }
  const Comparison comparison = compare_runs(base, run, 0.05, true);
  comparison_text(comparison, Palette(false));
  comparison_json(comparison);
  comparison_html(comparison);
}

void read_journal(std::string_view bytes) {
  RunHistory history;
  JournalReader reader("fuzz", [&](const Record& record) { history.add(record); });
  reader.feed(bytes);
  reader.finish();
  const Result result = history.result();
  result_text(redacted(result), "", Palette(true));
  result_html(result);
  result_junit(result);
  merge_and_compare(as_stored(result, ""));
}

void read_log(std::string_view bytes) {
  // Compiling the rules takes far longer than reading a short log.
  static Explainer explainer;
  const Explanation explanation = explainer.explain_alone(bytes);
  explanation_text(explanation, "", Palette(true));
  explanation_json(explanation);
  experiments_for(explanation);
}

}  // namespace

bool read_as(std::string_view reader, std::string_view bytes) {
  try {
    if (reader == "suite") {
      read_suite(bytes);
    } else if (reader == "journal") {
      read_journal(bytes);
    } else if (reader == "result") {
      merge_and_compare(parse_result(bytes, ""));
    } else if (reader == "benchmarks") {
      merge_and_compare(parse_result_or_benchmarks(bytes, ""));
    } else if (reader == "log") {
      read_log(bytes);
    } else {
      throw std::invalid_argument("there is no such reader");
    }
  } catch (const InputError&) {
    return false;
  }
  return true;
}

}  // namespace vramwalk::test
