#include "report/matrix.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace vramwalk {
namespace {

// The stage that a trial ended in shows how, and later ones show nothing.
std::vector<std::string> stages_of(const DeviceResult& trial) {
  if (trial.outcome == TrialOutcome::not_run) return {"-", "-", "-", "-", "-"};
  if (!trial.appeared()) return {"-", "vanished", "-", "-", "-"};
  std::string outcome = name_of(trial.outcome);
  std::ranges::replace(outcome, '-', ' ');
  if (!trial.loaded) return {trial.info.target, "appeared", "not loaded", "-", "-"};
  if (!trial.passed_self_check()) return {trial.info.target, "appeared", "loaded", outcome, "-"};
  return {trial.info.target, "appeared", "loaded", "passed", outcome};
}

std::string result_of(const DeviceResult& trial) {
  if (trial.has(FindingKind::target_mismatch) && trial.verdict != Verdict::fail)
    return name_of(FindingKind::target_mismatch);
  if (trial.outcome == TrialOutcome::not_run) return "not run";
  return trial.counts ? name_of(trial.verdict) : "unusable";
}

}  // namespace

std::vector<std::vector<std::string>> matrix_rows(const Result& result) {
  std::vector<std::string> names;
  for (const DeviceResult& trial : result.devices) {
    for (const Variable& variable : trial.plan.job.environment) {
      if (std::ranges::count(names, variable.name) == 0) names.push_back(variable.name);
    }
  }
  if (names.empty() || result.devices.size() == 1) return {};

  std::vector<std::vector<std::string>> rows{{"Device", "Suite"}};
  rows[0].insert(rows[0].end(), names.begin(), names.end());
  rows[0].insert(rows[0].end(), {"Target", "GPU", "Code", "Self-check", "Memory test", "Result"});
  for (const DeviceResult& trial : result.devices) {
    std::vector<std::string>& row = rows.emplace_back(std::vector{trial.info.id(), trial.plan.suite_name});
    const Environment& environment = trial.plan.job.environment;
    for (const std::string& name : names) {
      const auto variable = std::ranges::find(environment, name, &Variable::name);
      const std::string value = variable == environment.end() ? "-" : variable->value.value_or("unset");
      row.push_back(value.empty() ? "''" : value);
    }
    std::ranges::copy(stages_of(trial), std::back_inserter(row));
    row.push_back(result_of(trial));
  }
  return rows;
}

std::string describe(const SafeOverrides& safe) {
  const std::string values = safe.values.empty() ? "none of those tried" : joined(safe.values);
  return std::string(trimmed(fmt::format("Safe for the {} of {}: {}. {}", safe.chip, safe.card, values, safe.advice)));
}

bool is_told_by_matrix(const DeviceResult& trial, const Result& result) {
  const auto first = std::ranges::find_if(result.devices, [&](const DeviceResult& each) {
    return each.plan.card == trial.plan.card && each.plan.suite_name == trial.plan.suite_name && each.appeared();
  });
  if (first != result.devices.end() && &*first == &trial) return false;
  return !trial.counts || (trial.verdict == Verdict::pass && !trial.plan.job.environment.empty());
}

}  // namespace vramwalk
