#include "analysis/overrides.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/advice.h"
#include "analysis/rerun.h"
#include "core/text.h"

namespace vramwalk {
namespace {

constexpr const char* kNoOverride = "unset";

bool is_foreign(const DeviceResult& trial) { return !can_run(trial.info.chip, trial.info.target); }

// Whether the card and its driver do their work apart from this trial's override.
bool works_otherwise(const DeviceResult& trial, const std::vector<DeviceResult>& trials) {
  bool passed = false;
  for (const DeviceResult& other : trials) {
    if (!differ_only_in_override(trial.plan, other.plan)) continue;
    if (!is_overridden(other.plan.job) && other.verdict == Verdict::fail) return false;
    passed = passed || other.outcome == TrialOutcome::passed;
  }
  return passed;
}

void blame_override(DeviceResult& trial, bool others_work) {
  const bool foreign = is_foreign(trial);
  const std::string reason = fmt::format("; seen only with code for {} on this {}, so it says nothing against the card",
                                         trial.info.target, trial.info.chip);
  for (Finding& finding : trial.findings) {
    // Code of the chip's own family computes the right data, so there wrong data is the memory's.
    const bool stopped = finding.kind == FindingKind::fault || finding.kind == FindingKind::hang;
    const bool is_ours = stopped || finding.errors || finding.kind == FindingKind::miscalculation;
    const bool is_excused = foreign || (stopped && (others_work || !trial.arena));
    if (!is_ours || !is_excused) continue;
    finding = {.kind = FindingKind::target_mismatch,
               .range = {},
               .test = finding.test,
               .message = finding.message + reason,
               .rerun = finding.rerun,
               .first_seen = finding.first_seen};
  }
  const bool refused = trial.outcome == TrialOutcome::not_loaded || trial.outcome == TrialOutcome::crashed ||
                       (foreign && trial.outcome == TrialOutcome::unfinished && !trial.passed_self_check());
  if (refused && (foreign || others_work) && !trial.problems.empty()) {
    Finding& finding =
        trial.findings.emplace_back(Finding{FindingKind::target_mismatch, {}, "", trial.problems.front() + reason});
    finding.rerun = rerun_command(trial, finding);
    trial.problems.erase(trial.problems.begin());
  }
  if (!trial.has(FindingKind::target_mismatch)) return;
  trial.verdict = Verdict::incomplete;
  for (Finding& finding : trial.findings) {
    finding.action = action_for(finding);
    trial.verdict = std::max(trial.verdict, verdict_of(finding));
  }
  if (foreign) {
    trial.clues.clear();
    trial.real_capacity_bytes.reset();
  }
}

std::optional<std::string> override_value_of(const DeviceResult& trial) {
  const Environment& environment = trial.plan.job.environment;
  const auto variable = std::ranges::find(environment, kOverrideVariable, &Variable::name);
  if (trial.info.backend != "hip" || variable == environment.end()) return std::nullopt;
  return variable->value.value_or(kNoOverride);
}

// vramwalk carries every target and a framework does not, so only the framework's own list can choose a value.
std::string recommend(SafeOverrides& safe, const std::vector<std::string>& framework_targets) {
  if (framework_targets.empty()) {
    return "A framework also needs code for the target, which vramwalk has and it may lack: take a value only if "
           "the framework lists that target and not this chip.";
  }
  for (const std::string& value : safe.values) {
    const std::string target = value == kNoOverride ? safe.chip : target_named_by(value).value_or("");
    if (std::ranges::count(framework_targets, target) == 0) continue;
    safe.recommended = value;
    return fmt::format("The log's framework has code for {}, so {}.", target,
                       value == kNoOverride ? "use no override" : fmt::format("set {}={}", kOverrideVariable, value));
  }
  return "The log's framework has code for none of them, so no override helps: it needs a build for " + safe.chip + ".";
}

// `passed` says of each value whether every trial with it passed.
SafeOverrides judge_values(const DeviceResult& card, const std::vector<std::pair<std::string, bool>>& passed,
                           const Facts& facts) {
  SafeOverrides safe{card.plan.card, card.info.chip};
  std::vector<std::string> doubts;
  for (const auto& [value, always] : passed) {
    if (!always) continue;
    const std::string target = value == kNoOverride ? safe.chip : target_named_by(value).value_or("");
    if (!can_run(safe.chip, target)) {
      doubts.push_back(fmt::format("{} passed here by luck: it is another instruction set.", value));
    } else if (const auto lacking = lacking_for(safe.chip, target)) {
      doubts.push_back(
          fmt::format("{} passed here, but other programs can use {} that this chip lacks.", value, *lacking));
    } else {
      safe.values.push_back(value);
    }
  }
  if (!safe.values.empty()) doubts.push_back(recommend(safe, values_of(facts, "framework_target")));
  safe.advice = joined(doubts, " ");
  return safe;
}

}  // namespace

bool differ_only_in_override(const TrialPlanned& one, const TrialPlanned& other) {
  return one.job.device.id() == other.job.device.id() && one.suite_name == other.suite_name &&
         without_overrides(one.job.environment) == without_overrides(other.job.environment);
}

std::optional<TrialPlanned> control_for(const TrialPlanned& trial, TrialOutcome outcome) {
  if (!is_overridden(trial.job) || outcome < TrialOutcome::not_loaded || outcome == TrialOutcome::passed)
    return std::nullopt;
  TrialPlanned control = trial;
  control.job.purpose = Purpose::control;
  for (Variable& variable : control.job.environment) {
    if (is_override_variable(variable.name)) variable.value.reset();
  }
  return control;
}

void blame_overrides(std::vector<DeviceResult>& trials) {
  for (DeviceResult& trial : trials) {
    const bool others_work = works_otherwise(trial, trials);
    if (is_overridden(trial.plan.job) && trial.appeared()) blame_override(trial, others_work);
    // That a value nobody asked for gives no GPU, or no kernels, is an answer and not a shortfall.
    const bool answered = trial.outcome == TrialOutcome::absent || trial.outcome == TrialOutcome::not_loaded;
    trial.counts = trial.plan.job.purpose == Purpose::asked || !answered || !others_work;
  }
}

std::vector<SafeOverrides> find_safe_overrides(const Result& result) {
  std::vector<SafeOverrides> cards;
  for (const DeviceResult& first : result.devices) {
    if (std::ranges::count(cards, first.plan.card, &SafeOverrides::card) > 0 || !override_value_of(first)) continue;
    std::vector<std::pair<std::string, bool>> passed;
    for (const DeviceResult& trial : result.devices) {
      const auto value = trial.plan.card == first.plan.card ? override_value_of(trial) : std::nullopt;
      if (!value) continue;
      auto known = std::ranges::find(passed, *value, &std::pair<std::string, bool>::first);
      if (known == passed.end())
        known = passed.emplace(*value == kNoOverride ? passed.begin() : passed.end(), *value, true);
      known->second = known->second && trial.outcome == TrialOutcome::passed;
    }
    if (passed.size() == 1 && first.plan.job.purpose != Purpose::exploring) continue;
    cards.push_back(judge_values(first, passed, result.explanation.value_or(Explanation{}).facts));
  }
  return cards;
}

}  // namespace vramwalk
