#include "analysis/second_opinion.h"

#include <fmt/core.h>

#include <algorithm>

namespace vramwalk {
namespace {

// Only a refusal to load. A crash, a hang or a fault on the way is news that a pass elsewhere must not bury.
bool did_not_start(const DeviceResult& trial) {
  const Job& job = trial.plan.job;
  return trial.plan.may_fall_back && job.purpose == Purpose::asked && without_overrides(job.environment).empty() &&
         trial.outcome == TrialOutcome::not_loaded && trial.findings.empty();
}

// What the card itself has reported is not in doubt, and need not come again.
bool needs_opinion(const DeviceResult& trial) {
  return trial.plan.wants_second_opinion && trial.verdict == Verdict::fail &&
         std::ranges::none_of(trial.findings, is_reported_by_card);
}

void keep_failed_tests(TrialPlanned& plan, const DeviceResult& trial) {
  const auto is_spared = [&](const std::string& test) {
    return test != kSelfCheckName && std::ranges::count(trial.findings, test, &Finding::test) == 0;
  };
  std::vector<std::string> failed = plan.tests;
  std::erase_if(failed, is_spared);
  // What the self-check or narrowing found, the first test finds too.
  if (failed.size() == 1 && plan.tests.size() > 1) failed.push_back(plan.tests[1]);
  plan.tests = plan.job.options.only_tests = failed;
  const bool at_once = std::ranges::count(trial.findings, 1, &Finding::round) > 0;
  plan.duration = plan.job.options.duration = at_once ? std::nullopt : plan.duration;
}

// A clean pass elsewhere says something only about a failure that comes every time. A hang is never tried twice.
bool would_fail_again(const DeviceResult& trial) {
  // A cell that is often wrong can look stuck once, so one read is not enough, and every finding must agree.
  return std::ranges::all_of(trial.findings, [](const Finding& finding) {
    const bool has_repeated = !finding.errors || finding.errors->errors > 1;
    return verdict_of(finding) != Verdict::fail || (is_lasting(finding) && finding.round == 1 && has_repeated);
  });
}

SecondOpinion opinion_of(const DeviceResult& first, const DeviceResult& second) {
  const std::string stack = first.info.backend == "cuda" ? "CUDA" : "HIP";
  SecondOpinion opinion{first.info.id(), second.info.id(), "unknown", ""};
  if (second.verdict == Verdict::fail) {
    opinion.points_to = "card";
    opinion.sentence = fmt::format("It fails through both {} and Vulkan, which points to the card.", stack);
  } else if (second.outcome != TrialOutcome::passed) {
    opinion.sentence = "The test could not be finished through Vulkan, so there is no second opinion.";
  } else if (first.has_coverage() && !would_fail_again(first)) {
    opinion.sentence = fmt::format(
        "It passed through Vulkan, but what failed through {} comes and goes, so that pass does not clear the card.",
        stack);
  } else {
    opinion.points_to = "stack";
    opinion.sentence =
        fmt::format("It fails through {0} and passes through Vulkan, which points to {0} or its driver.", stack);
    if (second.tested_bytes() < first.tested_bytes()) {
      opinion.sentence += fmt::format(" Vulkan reached {} less, where a defect could still lie.",
                                      format_bytes(first.tested_bytes() - second.tested_bytes()));
    }
  }
  return opinion;
}

}  // namespace

std::optional<TrialPlanned> through_vulkan(const DeviceResult& trial) {
  if (!trial.plan.twin || is_overridden(trial.plan.job) || !(did_not_start(trial) || needs_opinion(trial)))
    return std::nullopt;
  TrialPlanned plan = trial.plan;
  plan.job.device = *trial.plan.twin;
  plan.twin.reset();
  plan.job.environment.clear();
  plan.job.purpose = needs_opinion(trial) ? Purpose::second_opinion : Purpose::fallback;
  if (needs_opinion(trial)) {
    plan.if_clean.clear();
    keep_failed_tests(plan, trial);
  }
  return plan;
}

void weigh_vulkan_trials(Result& result) {
  for (const DeviceResult& second : result.devices) {
    const Purpose purpose = second.plan.job.purpose;
    const auto first = std::ranges::find_if(result.devices, [&](const DeviceResult& each) {
      const auto plan = through_vulkan(each);
      return plan && plan->job.purpose == purpose && plan->card == second.plan.card &&
             plan->suite_name == second.plan.suite_name;
    });
    if (first == result.devices.end()) continue;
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
