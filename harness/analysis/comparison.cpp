#include "analysis/comparison.h"

#include <fmt/core.h>

#include <cmath>

#include "core/input_error.h"
#include "core/text.h"

namespace vramwalk {
namespace {

std::vector<std::string> unlikenesses(const StoredRun& base, const StoredRun& next) {
  if (base.suite != next.suite) return {fmt::format("the suites differ: {} against {}", base.suite, next.suite)};
  if (base.trials.size() != next.trials.size())
    return {fmt::format("one has {} and the other {}", counted(base.trials.size(), "device"), next.trials.size())};
  std::vector<std::string> reasons;
  for (size_t i = 0; i < base.trials.size(); ++i) {
    const StoredTrial& before = base.trials[i];
    const StoredTrial& after = next.trials[i];
    // A driver update can put the vendor's name in front.
    if (!before.name.ends_with(after.name) && !after.name.ends_with(before.name))
      reasons.push_back(fmt::format("the cards differ: {} against {}", before.name, after.name));
    if (before.plan != after.plan)
      reasons.push_back(fmt::format("the tests differ: {} against {}", before.plan, after.plan));
  }
  return reasons;
}

void add_changes(std::map<std::string, std::string> before, std::map<std::string, std::string> after,
                 std::vector<SetUpChange>& changes) {
  for (const auto& [what, value] : after) before.try_emplace(what);
  for (const auto& [what, value] : before) {
    if (value != after[what]) changes.push_back({what, value, after[what]});
  }
}

// Those of `these` that have no counterpart in `others`.
std::vector<StoredFinding> unmatched(const std::vector<StoredFinding>& these, std::vector<StoredFinding> others) {
  std::vector<StoredFinding> alone;
  for (const StoredFinding& finding : these) {
    const auto same = std::ranges::find_if(others, [&](const StoredFinding& other) {
      return other.identity == finding.identity && other.verdict == finding.verdict;
    });
    if (same == others.end()) {
      alone.push_back(finding);
    } else {
      others.erase(same);
    }
  }
  return alone;
}

RateChange judge(const StoredRate& before, const StoredRate& after, double threshold) {
  constexpr double kStandardErrors = 2;
  RateChange rate{before, after, (after.value / before.value) - 1, std::nullopt};
  if (before.noise && after.noise) rate.noise = kStandardErrors * std::hypot(*before.noise, *after.noise);
  if (std::abs(rate.change) <= threshold) return rate;
  rate.judgement = rate.change < 0 ? Judgement::loss : Judgement::gain;
  if (std::abs(rate.change) <= rate.noise) rate.judgement = Judgement::noise;
  if (!rate.noise) rate.judgement = Judgement::unmeasured;
  return rate;
}

TrialComparison compare_trials(const StoredTrial& before, const StoredTrial& after, Comparison& whole) {
  TrialComparison trial{
      after.id, after.name, {}, unmatched(after.findings, before.findings), unmatched(before.findings, after.findings)};
  add_changes(before.set_up, after.set_up, trial.set_up);
  add_changes(before.circumstances, after.circumstances, trial.set_up);
  std::vector<std::string> lost;
  for (const StoredRate& rate : before.rates) {
    const auto same = std::ranges::find(after.rates, rate.name, &StoredRate::name);
    if (same == after.rates.end()) {
      lost.push_back(rate.name);
    } else if (rate.value > 0) {
      trial.rates.push_back(judge(rate, *same, whole.threshold));
    }
  }
  if (!lost.empty()) whole.notes.push_back(fmt::format("The new run of {} lacks {}", after.id, joined(lost)));
  return trial;
}

void sum_up(Comparison& comparison, const StoredRun& next) {
  u64 rates = 0;
  u64 losses = 0;
  u64 findings = 0;
  for (const TrialComparison& trial : comparison.trials) {
    rates += trial.rates.size();
    losses += static_cast<u64>(std::ranges::count(trial.rates, Judgement::loss, &RateChange::judgement));
    findings += static_cast<u64>(std::ranges::count_if(
        trial.new_findings, [](const StoredFinding& finding) { return finding.verdict != Verdict::pass; }));
  }
  const std::string threshold = fmt::format("{:g}%", comparison.threshold * 100);
  if (losses + findings > 0) {
    comparison.verdict = Verdict::fail;
    comparison.summary = fmt::format("{} of {} fell by more than {}, with {}.", losses, counted(rates, "rate"),
                                     threshold, counted(findings, "new finding"));
  } else if (next.verdict == Verdict::incomplete || rates == 0) {
    comparison.verdict = Verdict::incomplete;
    comparison.summary = next.verdict == Verdict::incomplete ? "the new run is incomplete: " + next.summary
                                                             : "the two have no rate in common.";
  } else {
    comparison.summary =
        fmt::format("no real loss above {} in {}, and no new finding.", threshold, counted(rates, "rate"));
  }
}

}  // namespace

const char* name_of(Judgement judgement) {
  switch (judgement) {
    case Judgement::gain: return "gain";
    case Judgement::noise: return "within-noise";
    case Judgement::unmeasured: return "noise-unknown";
    case Judgement::loss: return "loss";
    case Judgement::same: break;
  }
  return "same";
}

Comparison compare_runs(const StoredRun& base, const StoredRun& next, double threshold, bool force) {
  Comparison comparison{base.folder, next.folder, threshold};
  for (const std::string& reason : unlikenesses(base, next)) {
    if (!force) throw InputError(reason + "; --force compares them anyway");
    comparison.notes.push_back("Forced, though " + reason);
  }
  for (size_t i = 0; i < std::min(base.trials.size(), next.trials.size()); ++i)
    comparison.trials.push_back(compare_trials(base.trials[i], next.trials[i], comparison));
  sum_up(comparison, next);
  return comparison;
}

}  // namespace vramwalk
