#include "report/comparison_answer.h"

#include <cmath>

#include "base/text.h"

namespace vramwalk {
namespace {

// A headline, and what to do about it.
struct ComparisonAnswer {
  std::string headline;
  std::string advice;
};

constexpr const char* kUndoChange =
    "Run it again to confirm that. Then undo what was changed between the runs, one thing at a time.";

std::string subject_of(const TrialComparison& trial, const Comparison& comparison) {
  return comparison.trials.size() == 1 ? trial.name : fmt::format("{} ({})", trial.name, trial.title());
}

template <class Predicate>
const TrialComparison* find_compared(const Comparison& comparison, Predicate fits) {
  const auto trial = std::ranges::find_if(comparison.trials, fits);
  return trial == comparison.trials.end() ? nullptr : &*trial;
}

ComparisonAnswer answer_on_bad(const TrialComparison& trial, const BadDevice& bad, const Comparison& comparison) {
  const std::string sentence = subject_of(trial, comparison) + " " + bad.diagnosis.clause + ".";
  // A benchmark file has findings, but no advice.
  std::string advice(trimmed(joined(bad.diagnosis.advice, " ")));
  if (advice.empty()) advice = "Test the card with `vramwalk run`.";
  if (bad.before.verdict == Verdict::fail && bad.after.verdict == Verdict::fail) {
    return {sentence + (trial.has_regressed() ? " It is worse than before." : " It failed before, too."),
            "If it was repaired between the runs, the repair did not work. " + advice};
  }
  return {sentence + (trial.has_regressed() ? " That is new, or worse than before." : " It was no better before."),
          advice};
}

ComparisonAnswer answer_on_loss(const TrialComparison& trial, const Comparison& comparison) {
  const auto losses = filtered(trial.rates, [](const RateChange& rate) { return rate.judgement == Judgement::loss; });
  const RateChange worst = std::ranges::max(losses, {}, [](const RateChange& rate) { return std::abs(rate.change); });
  return {fmt::format("{} became slower by {}{:.0f}%, in {} of {}.", subject_of(trial, comparison),
                      losses.size() > 1 ? "up to " : "", 100 * std::abs(worst.change), losses.size(),
                      counted(trial.rates.size(), "rate")),
          kUndoChange};
}

ComparisonAnswer answer_on_failure(const Comparison& comparison) {
  const auto has_new_finding = [](const TrialComparison& each) {
    return !each.new_findings.empty() || !each.grown_findings.empty();
  };
  const auto fails = [](const TrialComparison& each) { return each.bad && each.bad->after.verdict == Verdict::fail; };
  const TrialComparison* trial =
      find_compared(comparison, [&](const auto& each) { return fails(each) && has_new_finding(each); });
  if (trial == nullptr && comparison.only_still_fails) trial = find_compared(comparison, fails);
  if (trial == nullptr)
    trial = find_compared(comparison, [&](const auto& each) { return each.bad && has_new_finding(each); });
  if (trial != nullptr) return answer_on_bad(*trial, *trial->bad, comparison);
  trial = find_compared(comparison, [](const auto& each) { return !each.detoured_peers.empty(); });
  if (trial != nullptr) {
    return {fmt::format("{} now reaches {} only through the host.", subject_of(*trial, comparison),
                        joined(trial->detoured_peers)),
            kUndoChange};
  }
  trial = find_compared(comparison,
                        [](const auto& each) { return includes(each.rates, Judgement::loss, &RateChange::judgement); });
  return trial != nullptr ? answer_on_loss(*trial, comparison)
                          : ComparisonAnswer{"", "Read the new run's report, with `vramwalk report`."};
}

ComparisonAnswer answer_on_pass(const Comparison& comparison) {
  if (const auto* trial = find_compared(comparison, [](const auto& each) { return each.bad != nullptr; }))
    return answer_on_bad(*trial, *trial->bad, comparison);
  if (const auto* trial = find_compared(comparison, [](const auto& each) { return each.repair.has_value(); })) {
    const Repair repair = trial->repair.value_or(Repair{});
    return {subject_of(*trial, comparison) + " " + describe_repair(repair) + ".",
            repair.outcome == RepairOutcome::passes_now
                ? "A repair can fail again with heat, so finish with `vramwalk run burn-in`."
                : "Test the same card with the same suite, for at least as long."};
  }
  std::vector<std::string> models;
  for (const TrialComparison& trial : comparison.trials) add_once(models, trial.name);
  return {fmt::format("nothing became worse on {}.", listed(models)), "Nothing."};
}

ComparisonAnswer answer_on_fleets(Verdict verdict) {
  if (verdict == Verdict::fail) return {"", "Look at the nodes below, and at what changed in their set-up."};
  return {"", verdict == Verdict::pass ? "Nothing." : "Run the nodes below again, as they were run the first time."};
}

}  // namespace

Document answer_to(const Comparison& comparison) {
  ComparisonAnswer answer{"", "Make both runs with the same suite and options, and compare again."};
  if (!comparison.nodes.empty()) {
    answer = answer_on_fleets(comparison.verdict);
  } else if (comparison.verdict != Verdict::incomplete) {
    answer = comparison.verdict == Verdict::pass ? answer_on_pass(comparison) : answer_on_failure(comparison);
  }
  Document document{comparison.verdict,
                    comparison.only_still_fails ? "STILL FAILS" : upper_case(name_of(comparison.verdict)),
                    answer.headline.empty() ? comparison.summary : answer.headline,
                    {AdviceBlock{{answer.advice}}}};
  // The summary counts over all cards, and says what became of each earlier failure. The headline of a pass says that
  // too.
  const auto has_old_failure = [](const TrialComparison& each) { return each.repair && !each.bad; };
  const bool adds_news =
      std::ranges::any_of(comparison.trials, has_old_failure) != (comparison.verdict == Verdict::pass);
  if (!answer.headline.empty() && (comparison.trials.size() > 1 || adds_news))
    document.blocks.emplace_back(Sentence{comparison.summary, "In all"});
  return document;
}

}  // namespace vramwalk
