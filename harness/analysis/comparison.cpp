#include "analysis/comparison.h"

#include <fmt/core.h>

#include <cmath>

#include "core/input_error.h"
#include "core/text.h"

namespace vramwalk {
namespace {

bool is_trouble(const StoredFinding& finding) { return finding.verdict != Verdict::pass; }

// A driver update can put the vendor's name in front.
bool have_same_model(const StoredTrial& one, const StoredTrial& other) {
  return one.name.ends_with(other.name) || other.name.ends_with(one.name);
}

std::vector<std::string> unlikenesses(const StoredRun& base, const StoredRun& next) {
  if (base.suite != next.suite) return {fmt::format("the suites differ: {} against {}", base.suite, next.suite)};
  if (base.trials.size() != next.trials.size())
    return {fmt::format("one has {} and the other {}", counted(base.trials.size(), "device"), next.trials.size())};
  std::vector<std::string> reasons;
  for (size_t i = 0; i < base.trials.size(); ++i) {
    const StoredTrial& before = base.trials[i];
    const StoredTrial& after = next.trials[i];
    if (!have_same_model(before, after))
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

std::string describe_growth(const std::string& what, double before, double after) {
  if (what == kBytesSeverity)
    return fmt::format("from {} to {}", format_bytes(static_cast<u64>(before)), format_bytes(static_cast<u64>(after)));
  if (what == kSlowdownSeverity) return fmt::format("from {:.1f} to {:.1f} times as slow", before, after);
  return fmt::format("from {:.0f} to {:.0f} errors for the same traffic", before, after);
}

// For each identity, one finding that stands for all. Slowdowns do not add up, so the worst stands.
std::map<std::string, StoredFinding> by_identity(const StoredTrial& trial) {
  std::map<std::string, StoredFinding> sums;
  for (const StoredFinding& finding : trial.findings) {
    if (!is_trouble(finding)) continue;
    const auto [sum, is_new] = sums.try_emplace(finding.identity, finding);
    if (is_new) continue;
    for (const auto& [what, more] : finding.severities) {
      Severity& so_far = sum->second.severities[what];
      if (what != kSlowdownSeverity) {
        so_far = {so_far.value + more.value, so_far.tolerance + more.tolerance};
      } else if (more.value > so_far.value) {
        so_far = more;
      }
    }
  }
  return sums;
}

// A defect of one place errs once a pass, and one that is everywhere errs by the byte. The greater ratio allows for
// both.
double traffic_ratio(const StoredTrial& before, const StoredTrial& after) {
  if (before.moved_bytes == 0 || after.moved_bytes == 0) return 1;
  return ratio(after.moved_bytes, before.moved_bytes) * std::max(1.0, ratio(before.tested_bytes, after.tested_bytes));
}

std::vector<std::string> grown_findings(const StoredTrial& before, const StoredTrial& after) {
  const std::map<std::string, StoredFinding> earlier = by_identity(before);
  std::vector<std::string> grown;
  for (const auto& [identity, finding] : by_identity(after)) {
    if (!earlier.contains(identity)) continue;
    std::vector<std::string> growths;
    for (const auto& [what, was] : earlier.at(identity).severities) {
      const auto now = finding.severities.find(what);
      const double scale = what == kErrorsSeverity ? traffic_ratio(before, after) : 1;
      // The few errors that can be chance do not shrink with the traffic.
      const double bound = ((was.value + was.tolerance) * scale) + (kFewErrors * std::max(0.0, 1 - scale));
      if (now != finding.severities.end() && now->second.value > bound)
        growths.push_back(describe_growth(what, was.value * scale, now->second.value));
    }
    if (!growths.empty()) grown.push_back(fmt::format("{} (it grew {})", finding.text, joined(growths, " and ")));
  }
  return grown;
}

// Over little memory, the cost of a launch is much of a rate.
bool have_unlike_sizes(const StoredTrial& before, const StoredTrial& after) {
  constexpr u64 kAmpleBytes = 4 * kGiB;
  constexpr double kAlike = 0.9;
  const auto [less, more] = std::minmax(before.tested_bytes, after.tested_bytes);
  return have_same_model(before, after) && less > 0 && less < kAmpleBytes && ratio(less, more) < kAlike;
}

bool did_less(const StoredTrial& before, const StoredTrial& after) {
  constexpr double kLittle = 0.1;
  const bool was_shorter = after.rounds < before.rounds && after.seconds < before.seconds / 2;
  const u64 in_both = std::min(before.tested.clipped_to(after.tested).size(), after.tested_bytes);
  return was_shorter || ratio(subtract_or_zero(before.tested_bytes, in_both), before.tested_bytes) > kLittle;
}

RateChange judge(const StoredRate& before, const StoredRate& after, double threshold) {
  constexpr double kStandardErrors = 2;
  RateChange rate{before, after, (after.value / before.value) - 1, std::nullopt};
  if (before.noise && after.noise) rate.noise = kStandardErrors * std::hypot(*before.noise, *after.noise);
  if (std::abs(rate.change) <= threshold) return rate;
  rate.judgement = rate.change < 0 ? Judgement::loss : Judgement::gain;
  if (std::abs(rate.change) <= rate.noise) rate.judgement = Judgement::noise;
  if (!rate.noise) rate.judgement = Judgement::unmeasured;
  if (after.is_of_host) rate.judgement = Judgement::host_timed;
  return rate;
}

TrialComparison compare_trials(const StoredTrial& before, const StoredTrial& after, Comparison& whole) {
  TrialComparison trial{
      after.id, after.name, {}, unmatched(after.findings, before.findings), unmatched(before.findings, after.findings)};
  trial.grown_findings = grown_findings(before, after);
  trial.is_unproved = std::ranges::any_of(trial.vanished_findings, is_trouble) && did_less(before, after);
  add_changes(before.set_up, after.set_up, trial.set_up);
  add_changes(before.circumstances, after.circumstances, trial.set_up);
  std::vector<std::string> lost;
  for (const StoredRate& rate : before.rates) {
    const auto same = std::ranges::find(after.rates, rate.name, &StoredRate::name);
    if (same == after.rates.end()) {
      lost.push_back(rate.name);
      if (rate.noise) trial.lost_rates.push_back(rate.name);
    } else if (rate.value > 0) {
      trial.rates.push_back(judge(rate, *same, whole.threshold));
      if (have_unlike_sizes(before, after)) trial.rates.back().judgement = Judgement::unlike_sizes;
    }
  }
  if (!lost.empty()) whole.notes.push_back(fmt::format("The new run of {} lacks {}", after.id, joined(lost)));
  return trial;
}

// A card that is as bad as before is no regression, but it must not read as a good one.
std::string state_of(const StoredRun& base, const StoredRun& next) {
  const char* const still = base.verdict == next.verdict ? "still " : "";
  if (next.verdict == Verdict::fail) return fmt::format(" The new run {}fails: {}", still, next.summary);
  return next.verdict == Verdict::degraded ? fmt::format(" The new run is {}degraded: {}", still, next.summary) : "";
}

struct Counts {
  u64 rates = 0;
  u64 losses = 0;
  u64 unlike_rates = 0;
  u64 lost_rates = 0;
  u64 new_findings = 0;
  u64 grown_findings = 0;
  bool is_unproved = false;
};

Counts counts_of(const Comparison& comparison) {
  Counts counts;
  for (const TrialComparison& trial : comparison.trials) {
    counts.rates += trial.rates.size();
    counts.losses += static_cast<u64>(std::ranges::count(trial.rates, Judgement::loss, &RateChange::judgement));
    counts.unlike_rates +=
        static_cast<u64>(std::ranges::count(trial.rates, Judgement::unlike_sizes, &RateChange::judgement));
    counts.lost_rates += trial.lost_rates.size();
    counts.new_findings += static_cast<u64>(std::ranges::count_if(trial.new_findings, is_trouble));
    counts.is_unproved = counts.is_unproved || trial.is_unproved;
    counts.grown_findings += trial.grown_findings.size();
  }
  return counts;
}

std::optional<std::string> what_was_not_compared(const Counts& counts, const StoredRun& base, const StoredRun& next) {
  if (next.verdict == Verdict::incomplete) return "the new run is incomplete: " + next.summary;
  if (next.trials.size() < base.trials.size())
    return fmt::format("the new run has {} of the {}.", next.trials.size(), counted(base.trials.size(), "device"));
  if (counts.is_unproved)
    return "a finding of the base did not come again, but the new run was far shorter or left out memory.";
  if (counts.rates == 0) return "the two have no rate in common.";
  if (counts.lost_rates > 0)
    return fmt::format("the new run lacks {} of the {}.", counts.lost_rates,
                       counted(counts.rates + counts.lost_rates, "rate"));
  if (counts.unlike_rates > 0) return "the runs tested unlike amounts of memory, so their rates were not judged.";
  return std::nullopt;
}

void sum_up(Comparison& comparison, const StoredRun& base, const StoredRun& next) {
  const Counts counts = counts_of(comparison);
  const std::string threshold = fmt::format("{:g}%", comparison.threshold * 100);
  const bool began_to_fail = next.verdict == Verdict::fail && base.verdict != Verdict::fail;
  if (counts.losses + counts.new_findings + counts.grown_findings > 0 || began_to_fail) {
    comparison.verdict = Verdict::fail;
    comparison.summary = fmt::format(
        "{}{} of {} fell by more than {}, with {}.",
        counts.grown_findings > 0 ? counted(counts.grown_findings, "finding") + " grew, and " : "", counts.losses,
        counted(counts.rates, "rate"), threshold, counted(counts.new_findings, "new finding"));
  } else if (const auto shortfall = what_was_not_compared(counts, base, next)) {
    comparison.verdict = Verdict::incomplete;
    comparison.summary = *shortfall;
  } else {
    comparison.summary =
        fmt::format("no real loss above {} in {}, and no new finding.", threshold, counted(counts.rates, "rate"));
  }
  comparison.summary += state_of(base, next);
}

}  // namespace

const char* name_of(Judgement judgement) {
  switch (judgement) {
    case Judgement::gain: return "gain";
    case Judgement::noise: return "within-noise";
    case Judgement::unmeasured: return "noise-unknown";
    case Judgement::host_timed: return "timed-by-host";
    case Judgement::unlike_sizes: return "unlike-sizes";
    case Judgement::loss: return "loss";
    case Judgement::same: break;
  }
  return "same";
}

Comparison compare_runs(const StoredRun& base, const StoredRun& next, double threshold, bool force) {
  Comparison comparison{base.folder, next.folder, threshold};
  for (const std::string& reason : unlikenesses(base, next)) {
    const std::string state = state_of(base, next);
    if (!force) throw InputError(reason + "; --force compares them anyway" + (state.empty() ? "" : "." + state));
    comparison.notes.push_back("Forced, though " + reason);
  }
  // Every finding of a device that the base lacks is new.
  for (size_t i = 0; i < next.trials.size(); ++i)
    comparison.trials.push_back(
        compare_trials(i < base.trials.size() ? base.trials[i] : StoredTrial{}, next.trials[i], comparison));
  sum_up(comparison, base, next);
  return comparison;
}

}  // namespace vramwalk
