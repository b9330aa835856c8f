#include "scheduler/scheduler.h"

#include "judge/links.h"
#include "judge/overrides.h"
#include "judge/second_opinion.h"
#include "scheduler/recovery.h"

namespace vramwalk {
namespace {

// The same trial without its override, where it went wrong under one.
std::optional<TrialPlanned> control_for(const TrialPlanned& trial, TrialOutcome outcome) {
  if (!is_overridden(trial.job) || !trial.job.peers.empty() || !has_appeared(outcome) ||
      outcome == TrialOutcome::passed)
    return std::nullopt;
  TrialPlanned control = trial;
  control.job.purpose = Purpose::control;
  control.job.recovery = {};
  for (Variable& variable : control.job.environment) {
    if (is_override_variable(variable.name)) variable.value.reset();
  }
  return control;
}

void keep_failed_tests(TrialPlanned& plan, const TrialResult& trial) {
  std::vector<std::string> failed = filtered(plan.tests, [&](const std::string& test) {
    return test == kSelfCheckName || includes(trial.findings, test, &Finding::test);
  });
  // What the self-check or narrowing found, the first test finds too.
  if (failed.size() == 1 && plan.tests.size() > 1) failed.push_back(plan.tests[1]);
  plan.tests = plan.job.options.only_tests = failed;
  const bool at_once = includes(trial.findings, 1, &Finding::round);
  plan.duration = plan.job.options.duration = at_once ? std::nullopt : plan.duration;
  plan.job.options.until_stopped = false;
}

// The same suite where the kernels did not load, or the tests that failed. That is through Vulkan, unless it was Vulkan
// through which they failed.
std::optional<TrialPlanned> through_other_api(const TrialResult& trial) {
  const auto purpose = reason_for_vulkan(trial);
  if (!purpose || !trial.plan.twin) return std::nullopt;
  TrialPlanned plan = trial.plan;
  if (!trial.memory_twin) plan.job.device = *trial.plan.twin;
  plan.twin.reset();
  plan.job.memory_twin.reset();
  plan.job.options.keeps_api = trial.memory_twin.has_value();
  plan.job.environment.clear();
  plan.job.recovery = {};
  plan.job.purpose = *purpose;
  if (purpose == Purpose::second_opinion) {
    plan.if_clean.clear();
    keep_failed_tests(plan, trial);
  }
  return plan;
}

// Pairs that run at the same time may share a PCIe switch. So once all are done, each that seemed slow runs alone.
std::optional<TrialPlanned> retiming_for(const RunHistory& history, const std::string& card) {
  const auto is_done = [&](const RunHistory::Trial& trial) {
    return (trial.history.workers().ended && !recovery_job(trial.history)) || history.would_hang_again(trial.history);
  };
  const std::vector<const TrialHistory*> trials = history.trials_of(card);
  const auto pairs = filtered(trials, [](const TrialHistory* trial) { return !trial->plan().job.peers.empty(); });
  if (pairs.empty() || !std::ranges::all_of(history.trials(), is_done)) return std::nullopt;
  const Result result = history.result();
  for (const TrialHistory* pair : pairs) {
    const Job& job = pair->plan().job;
    const auto is_same_pair = [&](const TrialHistory* other) {
      return other->plan().job.peers.front().id() == job.peers.front().id() &&
             other->plan().job.environment == job.environment;
    };
    if (std::ranges::count_if(pairs, is_same_pair) > 1 || !seems_slow(pair->plan(), result)) continue;
    TrialPlanned alone = pair->plan();
    alone.job.purpose = Purpose::retiming;
    alone.job.recovery = {};
    alone.duration = alone.job.options.duration = std::nullopt;
    return alone;
  }
  return std::nullopt;
}

}  // namespace

std::optional<TrialPlanned> follow_up_for(const RunHistory& history, const std::string& card) {
  const auto trials = history.trials_of(card);
  for (const TrialHistory* trial : trials) {
    const auto control = control_for(trial->plan(), trial->outcome());
    if (!control) continue;
    const auto is_that = [&](const TrialHistory* other) {
      return !is_overridden(other->plan().job) && differ_only_in_override(other->plan(), *control);
    };
    if (std::ranges::none_of(trials, is_that)) return control;
  }
  for (const TrialHistory* trial : trials) {
    auto again = recovery_job(*trial) || trial->was_reset() ? std::nullopt : through_other_api(trial->result());
    if (!again) continue;
    // One second opinion is enough for a card.
    const auto is_that = [&](const TrialHistory* other) {
      return other->plan().job.purpose == again->job.purpose &&
             (again->job.purpose == Purpose::second_opinion || other->plan().suite_name == again->suite_name);
    };
    if (std::ranges::none_of(trials, is_that)) return again;
  }
  return retiming_for(history, card);
}

std::optional<NextJob> next_job(const RunHistory& history, const std::string& card, const std::set<std::string>& busy) {
  for (const auto& [name, trial] : history.trials()) {
    if (trial.plan().card != card) continue;
    NextJob next{name, trial.plan(), TrialStarted{}};
    if (const auto job = recovery_job(trial)) {
      next.trial.job = *job;
      next.opening = job->telemetry_only ? Event(TelemetryWorkerStarted{}) : Event(WorkerRestarted{job->recovery});
    } else if (trial.workers().started || history.would_hang_again(trial)) {
      continue;
    }
    const auto is_busy = [&](const std::string& each) { return busy.contains(each); };
    if (std::ranges::none_of(history.cards_reserved_for(trial.plan()), is_busy)) return next;
    // While one partner is busy, another may be free.
    if (trial.plan().job.peers.empty()) return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace vramwalk
