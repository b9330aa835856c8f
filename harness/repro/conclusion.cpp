#include "repro/conclusion.h"

#include "base/text.h"
#include "judge/diagnosis.h"
#include "judge/gaps.h"
#include "repro/logs_card.h"
#include "repro/missing_code.h"

namespace vramwalk {
namespace {

bool log_has(const Explanation& log, Cause cause) { return includes(log.causes, cause, &RankedCause::cause); }

template <class Predicate>
const TrialResult* find_trial(const Result& result, Predicate predicate) {
  const auto trial =
      std::ranges::find_if(result.trials, [&](const TrialResult& each) { return each.counts && predicate(each); });
  return trial == result.trials.end() ? nullptr : &*trial;
}

bool passed_through(const Result& result, const std::string& id) {
  return find_trial(result, [&](const TrialResult& each) {
           return each.info.id() == id && each.outcome == TrialOutcome::passed;
         }) != nullptr;
}

std::string advice_on_bad_card(const TrialResult& trial) {
  return advice_on_defect(trial, {}).value_or(
      "Run this again at stock clocks. If it still fails, return the card with this report.");
}

Conclusion data_was_wrong(const TrialResult& trial, const std::string& what) {
  const bool is_memory = std::ranges::any_of(trial.findings, [](const Finding& finding) {
    return finding.symptom() == Symptom::wrong_data && finding.subject.component == Component::memory;
  });
  return {Reproduction::reproduced,
          is_memory ? std::optional(Cause::vram) : std::nullopt,
          what + (is_memory ? ". The card's memory" : ". The card") + " is at fault, and not your program.",
          {Cause::program},
          advice_on_bad_card(trial)};
}

bool is_of_unit_or_link(const Finding& finding) {
  return finding.verdict == Verdict::fail && (finding.subject.unit || finding.subject.component == Component::link);
}

Conclusion card_failed(const TrialResult& trial, const Result& result) {
  const bool control_passed = find_trial(result, [&](const TrialResult& each) {
                                return each.plan.card == trial.plan.card && each.plan.suite_name == kControlSuite &&
                                       each.outcome == TrialOutcome::passed;
                              }) != nullptr;
  const std::string what = fmt::format("{} in suite {}", trial.summary, trial.plan.suite_name);
  if (const auto reported = std::ranges::find_if(trial.findings, is_reported_by_card);
      reported != trial.findings.end()) {
    return {
        Reproduction::reproduced,
        reported->cause.value_or(Cause::vram),
        what + (reported->first_seen ? ", without your program." : ", from before the test, and no reset shows since."),
        {Cause::program},
        reported->action};
  }
  if (const auto placed = std::ranges::find_if(trial.findings, is_of_unit_or_link); placed != trial.findings.end()) {
    return {Reproduction::reproduced,
            placed->subject.unit ? std::nullopt : std::optional(Cause::bus_or_power),
            what + ", without your program.",
            {Cause::program},
            placed->action};
  }
  for (const SecondOpinion& opinion : result.second_opinions) {
    if (opinion.first != trial.info.id()) continue;
    if (opinion.points_to == "unknown") {
      if (!passed_through(result, opinion.second)) continue;
      return {Reproduction::reproduced,
              std::nullopt,
              what + ". " + opinion.sentence,
              {Cause::program},
              trial.memory_twin
                  ? advice_on_bad_card(trial)
                  : fmt::format(
                        "Test for longer through both, at stock clocks: vramwalk run burn-in --device {} --device {}",
                        opinion.first, opinion.second)};
    }
    const bool is_card = opinion.points_to == "card";
    return {Reproduction::reproduced,
            is_card ? Cause::vram : Cause::driver,
            what + ". " + opinion.sentence,
            {Cause::program},
            is_card ? advice_on_bad_card(trial) : "Install another version of that driver, and run this again."};
  }
  // The control has read the same cells. A suite that differs from it only in how it allocates tests the mapping.
  const bool by_mapping =
      control_passed && !trial.plan.duration && std::ranges::any_of(trial.findings, is_lasting) &&
      std::ranges::none_of(trial.findings, [](const Finding& finding) {
        return finding.errors && finding.errors->signature != Signature::alias && finding.errors->bits().size() < 32;
      });
  if (by_mapping) {
    return {
        Reproduction::reproduced,
        Cause::driver,
        what + ", though the same memory passes the quick suite. That points to the driver, and not to your program.",
        {Cause::program},
        "Install another version of the driver, and run this again. Suspect the card only if it fails under both."};
  }
  if (trial.outcome == TrialOutcome::wrong_data) return data_was_wrong(trial, what);
  return {Reproduction::reproduced,
          Cause::driver,
          what + ", with vramwalk's own kernels. It is the driver or the card, and not your program.",
          {Cause::program},
          advice_for(result.run.platform,
                     "Look at {log}, and try another version of the driver. If the fault stays, return the card.")};
}

// A test failed under an override. Where the log lacks code, that was vramwalk's own attempt at a cure.
std::string advice_on_override(const Explanation& log, Result& result) {
  return (log.leads_with(Cause::target_mismatch) ? advice_on_code(log, result) : std::nullopt)
      .value_or("Unset the override, or take one of the values that are listed as safe.");
}

std::optional<Conclusion> trouble_seen(const Explanation& log, Result& result) {
  const bool is_elsewhere = is_other_host(failed_card(log).host, result.run.host);
  const auto unless_unrelated = [&](Conclusion conclusion, bool related) {
    if (!related || is_elsewhere) {
      conclusion.outcome = Reproduction::not_reproduced;
      conclusion.sentence = "the tests found a different problem from the one in the log: " + conclusion.sentence;
      conclusion.ruled_out.clear();
    }
    return conclusion;
  };
  if (const auto* trial = find_trial(result, [](const TrialResult& each) { return each.verdict == Verdict::fail; })) {
    const auto is_of_gpu = [](const RankedCause& cause) {
      return cause.cause != Cause::host_memory && cause.cause != Cause::vram_exhausted && cause.cause != Cause::setup;
    };
    // A new card would lack the code too.
    if (auto missing = code_is_missing(log, result)) {
      const Conclusion failed = card_failed(*trial, result);
      missing->sentence += fmt::format(" Apart from that, {} in suite {}.", trial->summary, trial->plan.suite_name);
      missing->next_step = trimmed(missing->next_step + " For the card: " + failed.next_step);
      return unless_unrelated(*missing, true);
    }
    return unless_unrelated(card_failed(*trial, result), std::ranges::any_of(log.causes, is_of_gpu));
  }
  if (const auto missing = code_is_missing(log, result)) return unless_unrelated(*missing, true);
  if (const auto* trial =
          find_trial(result, [](const TrialResult& each) { return each.has(FindingKind::target_mismatch); })) {
    return unless_unrelated({Reproduction::reproduced,
                             Cause::target_mismatch,
                             trial->summary + ".",
                             {Cause::vram},
                             advice_on_override(log, result)},
                            log_has(log, Cause::target_mismatch));
  }
  if (const auto* trial =
          find_trial(result, [](const TrialResult& each) { return each.outcome == TrialOutcome::crashed; })) {
    return unless_unrelated(
        {Reproduction::reproduced,
         Cause::driver,
         fmt::format("the driver crashed without your program: {}. No data was wrong.", trial->problems.front()),
         {Cause::program},
         "Install another version of the driver. Until then, have the framework take memory on demand, and not all at "
         "once."},
        log_has(log, Cause::driver) || log_has(log, Cause::vram_exhausted));
  }
  if (const auto* trial =
          find_trial(result, [](const TrialResult& each) { return each.has(FindingKind::host_limit); })) {
    return unless_unrelated({Reproduction::reproduced,
                             Cause::host_memory,
                             trial->summary + ". It is the host's memory, and not the card.",
                             {Cause::vram},
                             fmt::format("{}, or use fewer loader processes.",
                                         result.run.platform == Platform::windows
                                             ? "Enlarge the page file"
                                             : "Raise that limit (for /dev/shm in a container: --shm-size)")},
                            log_has(log, Cause::host_memory));
  }
  return std::nullopt;
}

std::string what_stays_open(const Result& result) {
  return covers_every_card(result) ? "That rules out stuck bits there, but not a fault that needs heat or time."
                                   : "That is only part of the memory, so a fault in the rest is not ruled out.";
}

Conclusion nothing_seen(const Explanation& log, Result& result, bool is_logs_card) {
  std::vector<std::string> suites;
  u64 tested = kMaxSize;
  for (const TrialResult& trial : filtered(result.trials, &TrialResult::counts)) {
    add_once(suites, trial.plan.suite_name);
    if (trial.plan.tests_memory) tested = std::min(tested, trial.memory.tested_bytes);
  }
  Conclusion conclusion{Reproduction::not_reproduced};
  conclusion.sentence = fmt::format("{} found no wrong data and no fault in {}", listed(suites), format_bytes(tested));
  if (log.causes.empty()) {
    conclusion.outcome = Reproduction::inconclusive;
    conclusion.sentence =
        "nothing in the log was recognised, so only the short tests ran: " + conclusion.sentence + ".";
    if (!result.framework_support.empty()) conclusion.next_step = result.framework_support.front().sentence;
    return conclusion;
  }
  const RankedCause& likeliest = log.causes.front();
  conclusion.next_step = likeliest.next_step;
  if (!is_logs_card) {
    conclusion.sentence += ". This is not the log's card, so nothing is ruled out.";
  } else if (likeliest.cause == Cause::vram || likeliest.cause == Cause::bus_or_power) {
    conclusion.sentence +=
        ". That does not undo the log's hardware error: such errors come and go, and a driver retires bad pages.";
  } else if (likeliest.cause == Cause::heat || likeliest.cause == Cause::interconnect) {
    conclusion.sentence +=
        fmt::format(". That does not clear {}: such trouble comes and goes with the load.", title_of(likeliest.cause));
  } else if (!result.gaps.list.empty() && (result.gaps.has(kHeatGap) || !covers_every_card(result))) {
    conclusion.sentence +=
        fmt::format(". {} The log points to {}.", what_stays_open(result), title_of(likeliest.cause));
  } else {
    conclusion.ruled_out = {Cause::vram};
    conclusion.sentence +=
        fmt::format(". That rules out a lasting defect in this memory, and leaves {}.", title_of(likeliest.cause));
  }
  if (is_logs_card) conclusion.next_step = advice_on_code(log, result).value_or(conclusion.next_step);
  const bool doubts_card = likeliest.cause != Cause::target_mismatch && likeliest.cause != Cause::setup;
  if (is_logs_card && doubts_card && conclusion.ruled_out.empty() && !result.gaps.next.empty())
    conclusion.next_step += " To test the card further: " + result.gaps.next;
  return conclusion;
}

}  // namespace

void add_conclusion(Result& result) {
  if (!result.explanation) return;
  const Explanation& log = *result.explanation;
  recommend_overrides(result);
  bool is_logs_card = false;
  std::vector<std::string> differences = differences_of(log, result, is_logs_card);
  Conclusion conclusion;
  if (auto seen = trouble_seen(log, result)) {
    conclusion = std::move(*seen);
    if (!is_logs_card) conclusion.ruled_out.clear();
    if (!covers_every_card(result)) std::erase(conclusion.ruled_out, Cause::vram);
  } else if (result.verdict == Verdict::incomplete) {
    conclusion.sentence = result.summary;
    if (!log.causes.empty()) conclusion.next_step = log.causes.front().next_step;
  } else {
    conclusion = nothing_seen(log, result, is_logs_card);
  }
  const Origin failed = log.first_failure.value_or(Origin{});
  const bool is_elsewhere = is_other_host(failed.host, result.run.host);
  if (!is_logs_card && !log.causes.empty() && conclusion.outcome != Reproduction::reproduced &&
      (is_elsewhere || result.verdict != Verdict::incomplete)) {
    conclusion.next_step = fmt::format("Run this on {}.{}{}",
                                       is_elsewhere ? std::string(failed.host) : "the machine that the log comes from",
                                       conclusion.next_step.empty() ? "" : " ", conclusion.next_step);
  }
  if (log.first_failure && !is_elsewhere) conclusion.sentence += " " + describe_first_failure(failed) + ".";
  conclusion.differences = std::move(differences);
  result.conclusion = std::move(conclusion);
}

}  // namespace vramwalk
