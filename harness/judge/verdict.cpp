#include "judge/verdict.h"

#include "base/version.h"
#include "judge/advice.h"
#include "judge/gaps.h"
#include "judge/summary.h"

namespace vramwalk {
namespace {

void give_verdict(TrialResult& trial) {
  trial.verdict = verdict_of(trial);
  trial.summary = summarize(trial);
  const TrialPlanned& plan = trial.plan;
  const bool ran_whole =
      plan.job.options.only_tests.empty() && !includes(trial.tests, TestStatus::skipped, &TestResult::status);
  if (trial.verdict == Verdict::pass && !plan.if_clean.empty() && ran_whole) trial.notes.push_back(plan.if_clean);
}

}  // namespace

Verdict verdict_of(const TrialResult& trial) {
  Verdict verdict = trial.has_finished && trial.problems.empty() ? Verdict::pass : Verdict::incomplete;
  for (const Finding& finding : trial.findings) verdict = worse_of(verdict, finding.verdict);
  return verdict;
}

void give_verdicts(Result& result) {
  result.judged_by = kVersion;
  result.verdict = result.problems.empty() && !result.trials.empty() ? Verdict::pass : Verdict::incomplete;
  if (result.lacks_gpus()) result.verdict = Verdict::fail;
  for (TrialResult& trial : result.trials) {
    give_verdict(trial);
    give_advice(trial, result.second_opinions);
    if (trial.counts) result.verdict = worse_of(result.verdict, trial.verdict);
  }
  result.summary = summarize(result);
  if (!is_worse(result.verdict, Verdict::degraded)) result.gaps = find_gaps(result);
}

}  // namespace vramwalk
