#include "report/matrix.h"

#include "base/text.h"

namespace vramwalk {
namespace {

// The stage that a trial ended in shows how, and later ones show nothing.
std::vector<std::string> stages_of(const TrialResult& trial) {
  if (trial.outcome == TrialOutcome::not_run) return {"-", "-", "-", "-", "-"};
  if (!has_appeared(trial.outcome)) return {"-", "vanished", "-", "-", "-"};
  const std::string outcome = replaced(name_of(trial.outcome), "-", " ");
  if (!trial.loaded) return {trial.info.target, "appeared", "not loaded", "-", "-"};
  if (!trial.passed_self_check()) return {trial.info.target, "appeared", "loaded", outcome, "-"};
  return {trial.info.target, "appeared", "loaded", "passed", outcome};
}

std::string result_of(const TrialResult& trial) {
  if (trial.has(FindingKind::target_mismatch) && trial.verdict != Verdict::fail)
    return name_of(FindingKind::target_mismatch);
  if (trial.outcome == TrialOutcome::not_run) return "not run";
  return trial.counts ? name_of(trial.verdict) : "unusable";
}

}  // namespace

std::vector<std::vector<std::string>> matrix_rows(const Result& result) {
  std::vector<std::string> names;
  for (const TrialResult& trial : result.trials) {
    for (const Variable& variable : trial.plan.job.environment) add_once(names, variable.name);
  }
  if (names.empty() || result.trials.size() == 1) return {};

  std::vector<std::vector<std::string>> rows{{"Device", "Suite"}};
  rows[0].insert(rows[0].end(), names.begin(), names.end());
  rows[0].insert(rows[0].end(), {"Target", "GPU", "Code", "Self-check", "Memory test", "Result"});
  for (const TrialResult& trial : result.trials) {
    std::vector<std::string>& row = rows.emplace_back(std::vector{trial.info.id(), trial.plan.suite_name});
    const Environment& environment = trial.plan.job.environment;
    for (const std::string& name : names) {
      const auto variable = std::ranges::find(environment, name, &Variable::name);
      const std::string value = variable == environment.end() ? "-" : variable->value.value_or("unset");
      row.push_back(value.empty() ? "''" : value);
    }
    extend(row, stages_of(trial));
    row.push_back(result_of(trial));
  }
  return rows;
}

std::string describe_overrides(const SafeOverrides& safe) {
  const std::string values = safe.values.empty() ? "none of those tried" : joined(safe.values);
  return std::string(trimmed(fmt::format("Safe for the {} of {}: {}. {}", safe.chip, safe.card, values, safe.advice)));
}

bool is_told_by_conclusion(const SafeOverrides& safe) { return safe.is_in_conclusion && safe.values.size() <= 1; }

bool is_told_by_matrix(const TrialResult& trial, const Result& result) {
  const auto first = std::ranges::find_if(result.trials, [&](const TrialResult& each) {
    return each.plan.card == trial.plan.card && each.plan.suite_name == trial.plan.suite_name &&
           has_appeared(each.outcome);
  });
  if (first != result.trials.end() && &*first == &trial) return false;
  return !trial.counts || (trial.verdict == Verdict::pass && !trial.plan.job.environment.empty());
}

}  // namespace vramwalk
