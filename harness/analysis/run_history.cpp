#include "analysis/run_history.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/conclusion.h"
#include "analysis/gaps.h"
#include "analysis/overrides.h"
#include "analysis/second_opinion.h"
#include "core/text.h"

namespace vramwalk {

void RunHistory::add(const Record& record) {
  result_.seconds = record.seconds;
  const Event& event = record.event;
  if (const auto* planned = std::get_if<TrialPlanned>(&event)) {
    trials_.push_back({record.device, DeviceHistory(*planned)});
  } else if (!record.device.empty()) {
    const auto trial = std::ranges::find(trials_, record.device, &Trial::name);
    if (trial != trials_.end()) trial->history.add(event, record.seconds);
  } else if (const auto* start = std::get_if<RunStarted>(&event)) {
    result_.run = *start;
  } else if (const auto* missing = std::get_if<MissingBackend>(&event)) {
    result_.missing_backends.push_back(*missing);
  } else if (const auto* problem = std::get_if<Problem>(&event)) {
    add_once(result_.problems, problem->message);
  } else if (const auto* note = std::get_if<Note>(&event)) {
    add_once(result_.notes, note->message);
  } else if (const auto* explained = std::get_if<LogExplained>(&event)) {
    result_.explanation = explained->explanation;
  } else if (const auto* end = std::get_if<RunEnded>(&event)) {
    ended_ = true;
    if (!end->stopped_by.empty()) result_.problems.push_back("the run was stopped by " + end->stopped_by);
  }
}

bool RunHistory::has_failed() const {
  return std::ranges::any_of(trials_, [](const Trial& trial) {
    // Under an override, only the analysis can tell the card's failures from a mismatch.
    const DeviceHistory& history = trial.history;
    return history.has_failed() && (!is_overridden(history.plan().job) || history.has_wrong_data_in_own_family());
  });
}

std::string RunHistory::name_for(const TrialPlanned& trial) const {
  const std::string id = trial.job.device.id();
  const auto earlier =
      std::ranges::count(trials_, id, [](const Trial& each) { return each.history.plan().job.device.id(); });
  return earlier == 0 ? id : fmt::format("{}#{}", id, earlier + 1);
}

std::vector<const DeviceHistory*> RunHistory::trials_of(const std::string& card) const {
  std::vector<const DeviceHistory*> trials;
  for (const Trial& trial : trials_) {
    if (trial.history.plan().card == card) trials.push_back(&trial.history);
  }
  return trials;
}

std::optional<TrialPlanned> RunHistory::follow_up_for(const std::string& card) const {
  const auto trials = trials_of(card);
  for (const DeviceHistory* trial : trials) {
    const auto control = control_for(trial->plan(), trial->outcome());
    if (!control) continue;
    const auto is_that = [&](const DeviceHistory* other) {
      return !is_overridden(other->plan().job) && differ_only_in_override(other->plan(), *control);
    };
    if (std::ranges::none_of(trials, is_that)) return control;
  }
  for (const DeviceHistory* trial : trials) {
    auto again = trial->next_job() || trial->was_reset() ? std::nullopt : through_vulkan(trial->result());
    if (!again) continue;
    // One second opinion is enough for a card.
    const auto is_that = [&](const DeviceHistory* other) {
      return other->plan().job.purpose == again->job.purpose &&
             (again->job.purpose == Purpose::second_opinion || other->plan().suite_name == again->suite_name);
    };
    if (std::ranges::none_of(trials, is_that)) return again;
  }
  return std::nullopt;
}

// Only another environment that the user named, or the control, is reason to risk it.
bool RunHistory::would_hang_again(const DeviceHistory& trial) const {
  const Job& job = trial.plan().job;
  return !trial.has_started() && std::ranges::any_of(trials_of(trial.plan().card), [&](const DeviceHistory* other) {
    const Job& hung = other->plan().job;
    return other->was_reset() && hung.device.backend == job.device.backend &&
           (hung.environment == job.environment || (job.purpose == Purpose::exploring && !is_overridden(hung)));
  });
}

std::optional<Turn> RunHistory::next_turn(const std::string& card) const {
  for (const auto& [name, history] : trials_) {
    if (history.plan().card != card) continue;
    if (const auto job = history.next_job()) {
      Turn turn{name, history.plan(), true};
      turn.trial.job = *job;
      return turn;
    }
    if (!history.has_started() && !would_hang_again(history)) return Turn{name, history.plan()};
  }
  return std::nullopt;
}

Result RunHistory::result() const {
  Result result = result_;
  if (!ended_)
    result.problems.emplace_back("the run has no end: it is still going, was killed, or the machine went down");
  for (const Trial& trial : trials_) {
    result.devices.push_back(trial.history.result());
    if (would_hang_again(trial.history)) result.devices.back().problems = {"it was left out, since the card had hung"};
  }
  blame_overrides(result.devices);
  weigh_vulkan_trials(result);
  result.safe_overrides = find_safe_overrides(result);

  result.verdict = result.problems.empty() && !trials_.empty() ? Verdict::pass : Verdict::incomplete;
  for (const DeviceResult& device : result.devices) {
    if (device.counts) result.verdict = std::max(result.verdict, device.verdict);
  }
  if (result.verdict <= Verdict::degraded) result.gaps = find_gaps(result);
  if (result.explanation) result.conclusion = conclude(*result.explanation, result);
  return result;
}

}  // namespace vramwalk
