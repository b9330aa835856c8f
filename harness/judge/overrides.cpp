#include "judge/overrides.h"

#include "base/text.h"
#include "judge/rerun.h"
#include "judge/verdict.h"

namespace vramwalk {
namespace {

bool is_foreign(const TrialResult& trial) { return !can_run(trial.info.chip, trial.info.target); }

// Whether the card and its driver do their work apart from this trial's override.
bool works_otherwise(const TrialResult& trial, const std::vector<TrialResult>& trials) {
  bool passed = false;
  for (const TrialResult& other : trials) {
    if (!differ_only_in_override(trial.plan, other.plan)) continue;
    if (!is_overridden(other.plan.job) && verdict_of(other) == Verdict::fail) return false;
    passed = passed || other.outcome == TrialOutcome::passed;
  }
  return passed;
}

void blame_override(TrialResult& trial, bool others_work) {
  const bool foreign = is_foreign(trial);
  const std::string reason = fmt::format("; seen only with code for {} on this {}, so it says nothing against the card",
                                         trial.info.target, trial.info.chip);
  for (Finding& finding : trial.findings) {
    // Code of the chip's own family computes the right data, so there wrong data is the memory's.
    const bool stopped = finding.symptom() == Symptom::stopped;
    const bool is_ours = stopped || finding.symptom() == Symptom::wrong_data;
    const bool is_excused = foreign || (stopped && (others_work || !trial.memory.arena));
    if (!is_ours || !is_excused) continue;
    finding = {.kind = FindingKind::target_mismatch,
               .test = finding.test,
               .message = finding.message + reason,
               .rerun = finding.rerun,
               .first_seen = finding.first_seen};
  }
  const bool refused = trial.outcome == TrialOutcome::not_loaded || trial.outcome == TrialOutcome::crashed ||
                       (foreign && trial.outcome == TrialOutcome::unfinished && !trial.passed_self_check());
  if (refused && (foreign || others_work) && !trial.problems.empty()) {
    Finding& finding = trial.findings.emplace_back(
        Finding{.kind = FindingKind::target_mismatch, .message = trial.problems.front() + reason});
    finding.rerun = rerun_command(trial, finding);
    trial.problems.erase(trial.problems.begin());
  }
  if (foreign && trial.has(FindingKind::target_mismatch)) {
    trial.clues.clear();
    trial.memory.real_capacity_bytes.reset();
  }
}

std::optional<std::string> override_value_of(const TrialResult& trial) {
  const Environment& environment = trial.plan.job.environment;
  const auto variable = std::ranges::find(environment, kOverrideVariable, &Variable::name);
  if (trial.info.backend != "hip" || variable == environment.end()) return std::nullopt;
  return variable->value.value_or(kNoOverride);
}

// `passed` says of each value whether every trial with it passed.
SafeOverrides judge_values(const TrialResult& card, const std::vector<std::pair<std::string, bool>>& passed,
                           const Result& result) {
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
  // `repro` may know the framework, and adds its own advice.
  if (!safe.values.empty() && !result.explanation) doubts.emplace_back(kAskTargets);
  safe.advice = joined(doubts, " ");
  return safe;
}

}  // namespace

bool differ_only_in_override(const TrialPlanned& one, const TrialPlanned& other) {
  return one.job.device.id() == other.job.device.id() && one.suite_name == other.suite_name &&
         without_overrides(one.job.environment) == without_overrides(other.job.environment);
}

void blame_overrides(std::vector<TrialResult>& trials) {
  for (TrialResult& trial : trials) {
    const bool others_work = works_otherwise(trial, trials);
    if (is_overridden(trial.plan.job) && has_appeared(trial.outcome)) blame_override(trial, others_work);
    // That a value nobody asked for gives no GPU, or no kernels, is an answer and not a shortfall.
    const bool answered = trial.outcome == TrialOutcome::absent || trial.outcome == TrialOutcome::not_loaded;
    trial.counts = trial.plan.job.purpose == Purpose::asked || !answered || !others_work ||
                   std::ranges::any_of(trial.findings, is_reported_by_card);
  }
}

std::vector<SafeOverrides> find_safe_overrides(const Result& result) {
  std::vector<SafeOverrides> cards;
  for (const TrialResult& first : result.trials) {
    if (includes(cards, first.plan.card, &SafeOverrides::card) || !override_value_of(first)) continue;
    std::vector<std::pair<std::string, bool>> passed;
    for (const TrialResult& trial : result.trials) {
      const auto value = trial.plan.card == first.plan.card ? override_value_of(trial) : std::nullopt;
      if (!value) continue;
      auto known = std::ranges::find(passed, *value, &std::pair<std::string, bool>::first);
      if (known == passed.end())
        known = passed.emplace(*value == kNoOverride ? passed.begin() : passed.end(), *value, true);
      known->second = known->second && trial.outcome == TrialOutcome::passed;
    }
    const bool was_sought = std::ranges::any_of(result.trials, [&](const TrialResult& trial) {
      return trial.plan.card == first.plan.card && trial.plan.job.purpose == Purpose::exploring;
    });
    if (passed.size() > 1 || was_sought || !result.framework_support.empty())
      cards.push_back(judge_values(first, passed, result));
  }
  return cards;
}

}  // namespace vramwalk
