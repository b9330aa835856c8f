#include "compare/fleet_comparison.h"

#include <utility>

#include "base/input_error.h"
#include "base/text.h"
#include "judge/summary.h"

namespace vramwalk {
namespace {

// The latest run of each host and suite.
using LatestRuns = std::map<std::pair<std::string, std::string>, const Result*>;

LatestRuns latest_runs_of(const std::vector<Result>& runs) {
  LatestRuns latest;
  for (const Result& run : runs) {
    if (run.run.host.empty())
      throw InputError(fmt::format(
          "'{}' does not name its node, so it cannot be paired; give results that are not redacted", run.folder));
    const Result*& known = latest[{run.run.host, run.run.suite_name}];
    // Of two runs that began in the same second, the one with the worse verdict is taken.
    const auto rank_of = [](const Result& each) { return std::pair(each.run.time, severity_of(each.verdict)); };
    if (known == nullptr || rank_of(run) > rank_of(*known)) known = &run;
  }

  return latest;
}

bool is_bad(Verdict verdict) { return verdict == Verdict::fail || verdict == Verdict::degraded; }

struct Unpaired {
  std::vector<std::string> lost;
  std::vector<TrialResult> added;
};

// Leaves in both runs the trials that they share, in one order.
Unpaired pair_trials(Result& base, Result& next) {
  std::vector<TrialResult> earlier = std::exchange(base.trials, {});
  Unpaired unpaired;
  for (TrialResult& trial : std::exchange(next.trials, {})) {
    const auto same = std::ranges::find(earlier, address_of(trial), address_of);
    if (same == earlier.end()) {
      unpaired.added.push_back(std::move(trial));
      continue;
    }
    base.trials.push_back(std::move(*same));
    next.trials.push_back(std::move(trial));
    earlier.erase(same);
  }
  for (const TrialResult& trial : earlier) add_once(unpaired.lost, address_of(trial));
  return unpaired;
}

// The worse verdict's reason comes first.
void add_reason(NodeComparison& node, Verdict verdict, const std::string& sentence) {
  node.summary =
      trimmed(is_worse(verdict, node.verdict) ? sentence + " " + node.summary : node.summary + " " + sentence);
  node.verdict = worse_of(node.verdict, verdict);
}

NodeComparison compare_node(Result base, Result next, const CompareOptions& options, Comparison& whole) {
  NodeComparison node{next.run.host, next.run.suite_name};
  const Unpaired unpaired = pair_trials(base, next);
  if (!unpaired.lost.empty()) add_reason(node, Verdict::incomplete, "The new run lacks " + joined(unpaired.lost) + ".");
  for (const TrialResult& trial : unpaired.added) {
    add_reason(node, is_bad(trial.verdict) ? Verdict::fail : Verdict::pass,
               fmt::format("Only the new run has {}: {}.", address_of(trial), trial.summary));
  }
  try {
    Comparison pair = compare_runs(base, next, options);
    add_reason(node, pair.verdict, capitalized(pair.summary));
    for (TrialComparison& trial : pair.trials) whole.trials.emplace_back(std::move(trial)).host = node.host;
    for (const std::string& note : pair.notes) whole.notes.push_back(node.host + ": " + note);
  } catch (const InputError& mismatch) {
    const bool fails = next.verdict == Verdict::fail && (base.verdict != Verdict::fail || !options.regressions_only);
    const std::string reason = capitalized(mismatch.what());
    add_reason(node, fails ? Verdict::fail : Verdict::incomplete, reason + (reason.ends_with('.') ? "" : "."));
  }
  return node;
}

// The latest run stands for an earlier one only if it has the same cards, and they were no worse then.
void doubt_replaced_runs(const std::vector<Result>& runs, const LatestRuns& latest,
                         std::vector<NodeComparison>& nodes) {
  const auto card_of = [](const TrialResult& trial) { return address_of(trial) + trial.info.uuid; };
  for (const Result& run : runs) {
    const Result& later = *latest.at({run.run.host, run.run.suite_name});
    const auto is_forgotten = [&](const TrialResult& trial) {
      const auto same = std::ranges::find(later.trials, card_of(trial), card_of);
      return same == later.trials.end() ||
             (trial.verdict != Verdict::incomplete && is_worse(trial.verdict, same->verdict));
    };
    if (&run == &later || std::ranges::none_of(run.trials, is_forgotten)) continue;
    for (NodeComparison& node : nodes) {
      if (node.host == run.run.host && node.suite == run.run.suite_name)
        add_reason(node, Verdict::incomplete,
                   run.folder + " was not compared, though it has other cards or a worse verdict.");
    }
  }
}

NodeComparison judge_new_node(const Result& run) {
  return {run.run.host, run.run.suite_name, is_bad(run.verdict) ? Verdict::fail : Verdict::incomplete,
          "The base has no run of it. In the new one, " + run.summary};
}

void sum_up_fleets(Comparison& comparison, u64 bad_runs, size_t damaged) {
  std::map<std::string, Verdict> hosts;
  for (const NodeComparison& node : comparison.nodes) {
    Verdict& verdict = hosts.try_emplace(node.host, node.verdict).first->second;
    verdict = worse_of(verdict, node.verdict);
    comparison.verdict = worse_of(comparison.verdict, node.verdict);
  }
  if (damaged > 0) comparison.verdict = worse_of(comparison.verdict, Verdict::incomplete);
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(hosts, verdict, [](const auto& host) { return host.second; });
  };
  comparison.summary = fmt::format(
      "of {}, {} became worse or still fail, {} could not be fully compared, and {} did not become worse",
      counted(hosts.size(), "node"), count(Verdict::fail), count(Verdict::incomplete), count(Verdict::pass));
  if (damaged > 0) comparison.summary += "; " + counted(damaged, "damaged run");
  // A node that is as bad as before is no regression, but it must not read as a good one.
  if (bad_runs > 0)
    comparison.summary +=
        fmt::format(". Failed or degraded: {}, which `vramwalk fleet` lists", counted(bad_runs, "new run"));
  comparison.summary += ".";
}

}  // namespace

void FleetComparison::add(const std::vector<Result>& base, const std::vector<Result>& next) {
  const LatestRuns before = latest_runs_of(base);
  const LatestRuns after = latest_runs_of(next);
  replaced_in_base_ += base.size() - before.size();
  replaced_in_next_ += next.size() - after.size();
  std::vector<NodeComparison> nodes;
  for (const auto& [key, run] : after) {
    const auto earlier = before.find(key);
    has_pair_ = has_pair_ || earlier != before.end();
    bad_runs_ += is_bad(run->verdict) ? 1U : 0U;
    nodes.push_back(earlier == before.end() ? judge_new_node(*run)
                                            : compare_node(*earlier->second, *run, options_, whole_));
  }
  for (const auto& [key, run] : before) {
    if (!after.contains(key)) nodes.push_back({key.first, key.second, Verdict::incomplete, "It has no new run."});
  }
  doubt_replaced_runs(next, after, nodes);
  extend(whole_.nodes, nodes);
}

Comparison FleetComparison::finish(const std::vector<DamagedRun>& damaged) && {
  if (!has_pair_)
    throw InputError(fmt::format("no node ran the same suite in both '{}' and '{}'", whole_.base, whole_.next));
  std::ranges::stable_sort(whole_.nodes, is_worse, &NodeComparison::verdict);
  for (const auto& [count, name] : {std::pair{replaced_in_base_, whole_.base}, {replaced_in_next_, whole_.next}}) {
    if (count > 0)
      whole_.notes.push_back(
          fmt::format("Left out {} in {} that the same node ran again", counted(count, "earlier run"), name));
  }
  for (const DamagedRun& run : damaged) whole_.notes.push_back(run.folder + ": " + run.reason);
  sum_up_fleets(whole_, bad_runs_, damaged.size());
  return std::move(whole_);
}

}  // namespace vramwalk
