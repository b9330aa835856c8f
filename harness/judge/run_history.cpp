#include "judge/run_history.h"

#include "base/text.h"
#include "judge/like_cards.h"
#include "judge/links.h"
#include "judge/overrides.h"
#include "judge/pairs.h"
#include "judge/second_opinion.h"
#include "judge/verdict.h"

namespace vramwalk {
namespace {

bool is_left_out(const TrialResult& trial) {
  const auto is_skipped = [](const TestResult& test) { return test.status == TestStatus::skipped; };
  const bool is_unusable = trial.outcome == TrialOutcome::absent || trial.outcome == TrialOutcome::not_loaded;
  return trial.plan.is_optional && trial.findings.empty() &&
         (is_unusable || std::ranges::all_of(trial.tests, is_skipped));
}

}  // namespace

void RunHistory::add(const Record& record) {
  result_.seconds = record.seconds;
  const Event& event = record.event;
  if (const auto* planned = std::get_if<TrialPlanned>(&event)) {
    trials_.push_back({record.device, TrialHistory(*planned)});
  } else if (!record.device.empty()) {
    const auto trial = std::ranges::find(trials_, record.device, &Trial::name);
    if (trial != trials_.end()) trial->history.add(event, record.seconds);
  } else if (const auto* start = std::get_if<RunStarted>(&event)) {
    result_.run = *start;
  } else if (const auto* missing = std::get_if<MissingBackend>(&event)) {
    result_.missing_backends.push_back(*missing);
  } else if (const auto* count = std::get_if<GpusCounted>(&event)) {
    result_.gpu_count = *count;
  } else if (const auto* problem = std::get_if<Problem>(&event)) {
    add_once(result_.problems, problem->message);
  } else if (const auto* note = std::get_if<Note>(&event)) {
    add_once(result_.notes, note->message);
  } else if (const auto* explained = std::get_if<LogExplained>(&event)) {
    result_.explanation = explained->explanation;
    result_.framework_support = explained->framework_support;
  } else if (const auto* end = std::get_if<RunEnded>(&event)) {
    ended_ = true;
    const bool is_normal = !trials_.empty() && trials_.front().history.plan().job.options.until_stopped &&
                           end->stopped_by != kStoppedByFailFast;
    if (!end->stopped_by.empty() && !is_normal) result_.problems.push_back("the run was stopped by " + end->stopped_by);
  }
}

bool RunHistory::has_failed() const {
  return std::ranges::any_of(trials_, [](const Trial& trial) {
    // Under an override, only the analysis can tell the card's failures from a mismatch.
    const TrialHistory& history = trial.history;
    return history.has_failed() && (!is_overridden(history.plan().job) || history.has_wrong_data_in_own_family());
  });
}

std::string RunHistory::name_for(const TrialPlanned& trial) const {
  const std::string id = trial.job.device.id();
  const auto earlier =
      std::ranges::count(trials_, id, [](const Trial& each) { return each.history.plan().job.device.id(); });
  return earlier == 0 ? id : fmt::format("{}#{}", id, earlier + 1);
}

std::vector<const TrialHistory*> RunHistory::trials_of(const std::string& card) const {
  std::vector<const TrialHistory*> trials;
  for (const Trial& trial : trials_) {
    if (trial.history.plan().card == card) trials.push_back(&trial.history);
  }
  return trials;
}

std::vector<std::string> RunHistory::cards_of(const TrialPlanned& trial) const {
  std::vector<std::string> cards{trial.card};
  for (const DeviceInfo& peer : trial.job.peers) {
    const auto own = std::ranges::find(trials_, peer.id(), &Trial::name);
    cards.push_back(own == trials_.end() ? peer.id() : own->history.plan().card);
  }
  return cards;
}

std::vector<std::string> RunHistory::cards_reserved_for(const TrialPlanned& trial) const {
  if (trial.job.purpose != Purpose::retiming) return cards_of(trial);
  return transformed(trials_, [](const Trial& each) { return each.history.plan().card; });
}

// Nothing for a hang on the link between two cards, which no other trial uses.
std::string RunHistory::hung_card_of(const TrialHistory& trial) const {
  const TrialPlanned& plan = trial.plan();
  if (plan.job.peers.empty()) return plan.card;
  const std::vector<Finding>& hangs = trial.workers().hangs;
  if (hangs.empty() || hangs.front().subject.peer.empty()) return "";
  return hangs.front().subject.peer == plan.job.device.id() ? cards_of(plan).back() : plan.card;
}

// After a hang, skip the card's remaining trials, except under another --env or the control without an override.
bool RunHistory::would_hang_again(const TrialHistory& trial) const {
  if (trial.workers().started) return false;
  const Job& job = trial.plan().job;
  const std::vector<std::string> cards = cards_of(trial.plan());
  return std::ranges::any_of(trials_, [&](const Trial& other) {
    const Job& hung = other.history.plan().job;
    return other.history.was_reset() && hung.device.backend == job.device.backend &&
           (hung.environment == job.environment || (job.purpose == Purpose::exploring && !is_overridden(hung))) &&
           includes(cards, hung_card_of(other.history));
  });
}

Result RunHistory::result() const {
  Result result = result_;
  if (!ended_)
    result.problems.emplace_back("the run did not finish: it is still going, was killed, or the machine went down");
  for (const Trial& trial : trials_) {
    result.trials.push_back(trial.history.result());
    if (would_hang_again(trial.history)) result.trials.back().problems = {"it was left out, since the card had hung"};
    if (is_left_out(result.trials.back())) result.trials.pop_back();
    result.is_driver_hung = result.is_driver_hung || trial.history.workers().is_driver_hung;
  }
  // Beside a working stack, a broken Vulkan driver is common and stops no job.
  for (const MissingBackend& missing : result.missing_backends)
    result.is_driver_hung =
        result.is_driver_hung || (missing.is_hung && (missing.backend != "vulkan" || trials_.empty()));
  merge_pairs(result.trials);
  compare_links(result.trials);
  std::vector<TrialResult*> trials;
  for (TrialResult& trial : result.trials) trials.push_back(&trial);
  compare_like_cards(trials);
  blame_overrides(result.trials);
  compare_vulkan_trials(result);
  result.safe_overrides = find_safe_overrides(result);
  give_verdicts(result);
  return result;
}

}  // namespace vramwalk
