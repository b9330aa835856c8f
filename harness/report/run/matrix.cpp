#include "report/run/matrix.h"

#include "base/text.h"

namespace vramwalk {
namespace {

// The stage that a trial ended in shows how, and later ones show nothing.
TableRow stages_of(const TrialResult& trial) {
  if (trial.outcome == TrialOutcome::not_run) return {"-", "-", "-", "-"};
  if (!has_appeared(trial.outcome)) return {"vanished", "-", "-", "-"};
  const std::string outcome = replaced(name_of(trial.outcome), "-", " ");
  if (!trial.loaded) return {trial.info.target, "not loaded", "-", "-"};
  if (!trial.passed_self_check()) return {trial.info.target, "loaded", outcome, "-"};
  return {trial.info.target, "loaded", "passed", outcome};
}

std::string result_of(const TrialResult& trial) {
  if (trial.has(FindingKind::target_mismatch) && trial.verdict != Verdict::fail)
    return name_of(FindingKind::target_mismatch);
  if (trial.outcome == TrialOutcome::not_run) return "not run";
  return trial.counts ? name_of(trial.verdict) : "unusable";
}

std::string value_in(const Environment& environment, const std::string& name) {
  const auto variable = std::ranges::find(environment, name, &Variable::name);
  const std::string value = variable == environment.end() ? "-" : variable->value.value_or("unset");
  return value.empty() ? "''" : value;
}

// A table for each suite on each device, with a row for each environment.
std::vector<Table> environment_tables(const Result& result) {
  std::vector<std::string> names;
  for (const TrialResult& trial : result.trials) {
    for (const Variable& variable : trial.plan.job.environment) add_once(names, variable.name);
  }
  if (names.empty() || result.trials.size() == 1) return {};
  TableRow head(names.begin(), names.end());
  head.insert(head.end(), {"GPU", "Code", "Self-check", "Memory test", "Result"});
  std::vector<Table> tables;
  for (const TrialResult& trial : result.trials) {
    const std::string title = fmt::format("Suite {} on {}", trial.plan.suite_name, trial.info.id());
    if (!includes(tables, title, &Table::title)) tables.push_back({title, head});
    TableRow& row = std::ranges::find(tables, title, &Table::title)->rows.emplace_back();
    for (const std::string& name : names) row.emplace_back(value_in(trial.plan.job.environment, name));
    extend(row, stages_of(trial));
    row.emplace_back(result_of(trial));
  }
  return tables;
}

}  // namespace

Blocks environment_blocks(const Result& result) {
  const std::vector<Table> tables = environment_tables(result);
  Blocks blocks(tables.begin(), tables.end());
  for (const SafeOverrides& safe : result.safe_overrides) {
    if (safe.is_in_conclusion && safe.values.size() <= 1) continue;
    const std::string values = safe.values.empty() ? "none of those tried" : joined(safe.values);
    blocks.emplace_back(Sentence{std::string(trimmed(values + ". " + safe.advice)),
                                 fmt::format("Safe for the {} of {}", safe.chip, safe.card)});
  }
  return blocks;
}

bool is_told_by_matrix(const TrialResult& trial, const Result& result) {
  const auto first = std::ranges::find_if(result.trials, [&](const TrialResult& each) {
    return each.plan.card == trial.plan.card && each.plan.suite_name == trial.plan.suite_name &&
           has_appeared(each.outcome);
  });
  if (first != result.trials.end() && &*first == &trial) return false;
  return !trial.counts || (trial.verdict == Verdict::pass && !trial.plan.job.environment.empty());
}

}  // namespace vramwalk
