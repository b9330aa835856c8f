#include "report/run/trial_report.h"

#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "judge/grid.h"
#include "judge/summary.h"
#include "model/launch_shape.h"
#include "report/curve_report.h"
#include "report/run/card_facts.h"
#include "report/run/charts.h"
#include "report/run/clock_report.h"
#include "report/run/error_report.h"
#include "report/run/finding_report.h"
#include "report/run/grid_report.h"
#include "report/run/maps.h"
#include "report/run/measurements.h"

namespace vramwalk {
namespace {

std::string describe_reserve(const TrialResult& trial) {
  const u64 bytes = trial.memory.arena.value_or(ArenaTaken{}).headroom_bytes;
  if (bytes == 0 || trial.info.kind != MemoryKind::discrete) return "";
  const char* purpose = "in case it drives a display";
  if (trial.info.display) purpose = *trial.info.display ? "for the display" : "for the driver";
  return fmt::format("{} stayed free {}", format_bytes(bytes), purpose);
}

Table facts_of_trial(const TrialResult& trial) {
  Table facts = card_facts(trial);
  const MemoryResult& memory = trial.memory;
  if (memory.typical_gbps) facts.rows.push_back({"Typical read rate", describe_rate(*memory.typical_gbps, trial.info)});
  if (const std::string reserve = describe_reserve(trial); !reserve.empty()) facts.rows.push_back({"Reserve", reserve});
  if (!memory.launch_shape.empty() && memory.launch_shape != LaunchShape{}.name)
    facts.rows.push_back({"Launch shape", memory.launch_shape});
  return facts;
}

// A suite of a few tests, such as `rates` or `walk`, is run for its figures. In a long one they are by-products.
bool has_few_tests(const TrialResult& trial) {
  constexpr size_t kFewTests = 3;
  return trial.tests.size() <= kFewTests;
}

bool is_run_for_figures(const TrialResult& trial) {
  return trial.verdict != Verdict::fail && (has_few_tests(trial) || !trial.plan.tests_memory);
}

void add_pictures(const TrialResult& trial, Defect defect, TrialReport& report) {
  const bool is_of_core = defect == Defect::core;
  if (trial.memory.arena) (is_of_core ? report.details : report.evidence).emplace_back(memory_map(trial));
  const bool names_unit =
      std::ranges::any_of(trial.findings, [](const Finding& each) { return each.subject.unit.has_value(); });
  if (trial.tested_units)
    (names_unit || trial.verdict != Verdict::fail ? report.evidence : report.details).emplace_back(unit_map(trial));
}

void add_problems(const TrialResult& trial, Blocks& blocks) {
  // The diagnosis of an incomplete trial gives its first problem.
  const bool is_first_told = trial.verdict == Verdict::incomplete && phrases_of(trial.findings, trial.verdict).empty();
  for (const std::string& problem : trial.problems | std::views::drop(is_first_told ? 1 : 0))
    blocks.emplace_back(FindingBlock{Verdict::incomplete, "Incomplete", problem + "."});
  if (trial.driver_output.empty()) return;
  const std::vector<std::string_view> lines = split(trial.driver_output, '\n');
  blocks.emplace_back(Quote{"The driver printed", {lines.begin(), lines.end()}});
}

}  // namespace

TrialReport report_on(const TrialResult& trial, const Diagnosis& diagnosis, bool is_grid_shown,
                      std::vector<std::string>& told_advice) {
  TrialReport report{{Sentence{diagnosis.evidence}}, {facts_of_trial(trial)}};
  const TrialCharts charts = charts_of(trial, diagnosis.defect);
  if (charts.proof) report.evidence.emplace_back(*charts.proof);

  // Where the clock, the heat or the size explains the errors, their places and bits are no news.
  const bool is_watch = trial.plan.job.options.until_stopped;
  const bool is_by_clock = is_watch && diagnosis.defect == Defect::overclock;
  const bool is_explained = diagnosis.defect == Defect::missing_memory || diagnosis.defect == Defect::heat ||
                            diagnosis.defect == Defect::overclock;
  extend(is_watch ? report.evidence : report.details, table_by_clock(trial));
  if (is_by_clock) {
    if (trial.memory.arena) report.details.emplace_back(memory_map(trial));
  } else {
    add_pictures(trial, diagnosis.defect, report);
  }
  constexpr size_t kUsuallyLeading = 3;
  const size_t if_explained = is_by_clock && trial.verdict == Verdict::fail ? 0 : 1;
  const FindingsReport findings = report_on_findings(trial, is_explained ? if_explained : kUsuallyLeading, told_advice);
  extend(report.evidence, findings.leading);
  extend(report.details, findings.others);
  // The diagnosis has a closer figure for the size than the clue's upper limit.
  if (diagnosis.defect != Defect::missing_memory) {
    for (const std::string& clue : trial.clues)
      (is_explained ? report.details : report.evidence).emplace_back(Sentence{clue});
    extend(report.details, errors_by_bit(trial));
  }
  extend(report.evidence, findings.rerun);

  const bool leads_with_figures = is_run_for_figures(trial);
  if (leads_with_figures) report.evidence.emplace_back(measured_table(trial));
  extend(leads_with_figures ? report.evidence : report.details, curve_blocks(trial));
  report.details.emplace_back(stride_table(trial));
  const bool leads_with_grid =
      !is_grid_shown && (has_few_tests(trial) || !lasting_faults_in(trial.memory.grid).empty());
  (leads_with_grid ? report.evidence : report.details).emplace_back(grid_map(trial));
  add_problems(trial, report.evidence);
  report.details.insert(report.details.end(), charts.others.begin(), charts.others.end());
  extend(report.details, measurement_blocks(trial, leads_with_figures));
  return report;
}

}  // namespace vramwalk
