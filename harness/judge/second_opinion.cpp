#include "judge/second_opinion.h"

#include "judge/verdict.h"

namespace vramwalk {
namespace {

// Only a refusal to load. A crash, a hang or a fault on the way is news that a pass elsewhere must not bury.
bool did_not_start(const TrialResult& trial) {
  const Job& job = trial.plan.job;
  return trial.plan.may_fall_back && job.purpose == Purpose::asked && without_overrides(job.environment).empty() &&
         trial.outcome == TrialOutcome::not_loaded && trial.findings.empty();
}

// What the card itself has reported is not in doubt, and need not come again. Nor is a bad multiprocessor, which Vulkan
// would take for bad memory.
bool needs_opinion(const TrialResult& trial) {
  const auto is_settled = [](const Finding& finding) { return is_reported_by_card(finding) || finding.subject.unit; };
  // With a twin, only what failed in the memory can be repeated through the other API.
  const auto is_off_twin = [&](const Finding& finding) {
    return trial.memory_twin && finding.verdict == Verdict::fail && finding.range.empty();
  };
  return trial.plan.wants_second_opinion && std::ranges::none_of(trial.findings, is_off_twin) &&
         verdict_of(trial) == Verdict::fail && std::ranges::none_of(trial.findings, is_settled);
}

// A clean pass elsewhere says something only about a failure that comes every time. A hang is never tried twice.
bool would_fail_again(const TrialResult& trial) {
  // A cell that is often wrong can look stuck once, so one read is not enough, and every finding must agree.
  return std::ranges::all_of(trial.findings, [](const Finding& finding) {
    const bool has_repeated = !finding.errors || finding.errors->errors > 1;
    return finding.verdict != Verdict::fail || (is_lasting(finding) && finding.round == 1 && has_repeated);
  });
}

SecondOpinion opinion_of(const TrialResult& first, const TrialResult& second) {
  const std::string stack = first.info.backend == "cuda" ? "CUDA" : "HIP";
  SecondOpinion opinion{first.info.id(), second.info.id(), "unknown", ""};
  if (verdict_of(second) == Verdict::fail) {
    opinion.points_to = "card";
    opinion.sentence = fmt::format("It fails through both {} and Vulkan, which points to the card.", stack);
  } else if (second.outcome != TrialOutcome::passed) {
    opinion.sentence = fmt::format("The test could not be finished through {}, so there is no second opinion.",
                                   first.memory_twin ? stack : "Vulkan");
  } else if (first.memory_twin) {
    opinion.sentence =
        fmt::format("It fails through Vulkan and passes through {}. That does not clear the card, since {}.", stack,
                    first.info.backend == "cuda" ? "CUDA runs its memory at a lower clock"
                                                 : "HIP does not reach all of its memory");
  } else if (!would_fail_again(first)) {
    opinion.sentence = fmt::format(
        "It passed through Vulkan, but what failed through {} comes and goes, so that pass does not clear the card.",
        stack);
  } else {
    opinion.points_to = "stack";
    opinion.sentence =
        fmt::format("It fails through {0} and passes through Vulkan, which points to {0} or its driver.", stack);
    if (second.memory.tested_bytes < first.memory.tested_bytes) {
      opinion.sentence += fmt::format(" Vulkan reached {} less, where a defect could still lie.",
                                      format_bytes(first.memory.tested_bytes - second.memory.tested_bytes));
    }
  }
  return opinion;
}

}  // namespace

std::optional<Purpose> reason_for_vulkan(const TrialResult& trial) {
  if (!trial.plan.twin || is_overridden(trial.plan.job)) return std::nullopt;
  if (needs_opinion(trial)) return Purpose::second_opinion;
  return did_not_start(trial) ? std::optional(Purpose::fallback) : std::nullopt;
}

void compare_vulkan_trials(Result& result) {
  for (const TrialResult& second : result.trials) {
    const Purpose purpose = second.plan.job.purpose;
    const auto first = std::ranges::find_if(result.trials, [&](const TrialResult& each) {
      return reason_for_vulkan(each) == purpose && each.plan.card == second.plan.card &&
             each.plan.suite_name == second.plan.suite_name;
    });
    if (first == result.trials.end()) continue;
    if (purpose == Purpose::second_opinion) {
      result.second_opinions.push_back(opinion_of(*first, second));
    } else {
      first->counts = false;
      result.notes.push_back(fmt::format("The kernels did not load on {}, so the card was tested through Vulkan, as {}",
                                         first->info.id(), second.info.id()));
    }
  }
}

}  // namespace vramwalk
