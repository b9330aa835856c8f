#include "repro/missing_code.h"

#include "framework/build_advice.h"
#include "framework/card_support.h"
#include "judge/overrides.h"

namespace vramwalk {
namespace {

// By the framework that `repro` was given, or else by the targets that its log lists.
std::optional<CardSupport> known_support(const Result& result, const DeviceInfo& card) {
  const auto given = std::ranges::find(result.framework_support, card.id(), &CardSupport::id);
  if (given != result.framework_support.end()) return *given;
  const auto listed =
      result.explanation && card.is_cuda_or_hip() ? framework_in(result.explanation->facts) : std::nullopt;
  return listed ? std::optional(support_for(*listed, card)) : std::nullopt;
}

// vramwalk carries every target and a framework does not, so only the framework's own list can choose a value.
std::string recommend(SafeOverrides& safe, const TrialResult& card, const Result& result) {
  const auto support = known_support(result, card.plan.job.device);
  const bool lacks_code =
      support ? !support->runs : result.explanation && result.explanation->leads_with(Cause::target_mismatch);
  if (lacks_code) std::erase(safe.values, kNoOverride);
  if (!support && lacks_code) {
    const auto usual = usual_override_for(safe.chip);
    if (!usual || includes(safe.values, *usual)) return advice_without_framework(safe.chip, card.info.platform);
    return fmt::format("The usual value, {}, does not work on this card; install {}.", *usual,
                       build_for(safe.chip, ""));
  }
  if (!support) return kAskTargets;
  const std::string value = support->override.value_or(kNoOverride);
  if (includes(safe.values, value)) safe.recommended = value;
  return support->sentence + (support->runs ? " Use no override." : "");
}

// The log complains of missing code, though the framework works on one of the cards.
std::string where_else_code_lacks(const std::vector<CardSupport>& cards) {
  const CardSupport& good = *std::ranges::find(cards, true, &CardSupport::works);
  if (const auto bad = std::ranges::find(cards, false, &CardSupport::works); bad != cards.end()) {
    return fmt::format("{} But it does not run on {} ({}) as it is, so hide that card with {}_VISIBLE_DEVICES={}.",
                       good.sentence, bad->id, bad->target, good.id.starts_with("hip") ? "ROCR" : "CUDA",
                       good.id.substr(good.id.find(':') + 1));
  }
  if (good.lacking.empty())
    return good.sentence + " So the crash came from another installation, or from a library in another folder.";
  return fmt::format("{} But {} has no code for it; if your program uses that, install another build of it.",
                     good.sentence, good.lacking.front());
}

}  // namespace

void recommend_overrides(Result& result) {
  for (SafeOverrides& safe : result.safe_overrides) {
    const auto card = std::ranges::find_if(result.trials, [&](const TrialResult& trial) {
      return trial.plan.card == safe.card && trial.info.backend == "hip";
    });
    if (!safe.values.empty()) safe.advice = trimmed(safe.advice + " " + recommend(safe, *card, result));
  }
}

std::optional<Conclusion> code_is_missing(const Explanation& log, Result& result) {
  const std::vector<CardSupport>& cards = result.framework_support;
  if (cards.empty() || !log.leads_with(Cause::target_mismatch) || includes(cards, true, &CardSupport::works))
    return std::nullopt;
  const CardSupport& card = cards.front();
  Conclusion conclusion{Reproduction::reproduced, Cause::target_mismatch, card.sentence};
  const auto safe = std::ranges::find(result.safe_overrides, card.id, &SafeOverrides::card);
  if (safe != result.safe_overrides.end()) safe->is_in_conclusion = safe->advice == card.sentence;
  if (!card.override) return conclusion;

  const auto trial = std::ranges::find_if(result.trials, [&](const TrialResult& each) {
    return each.plan.job.device.id() == card.id && each.outcome == TrialOutcome::passed;
  });
  if (safe == result.safe_overrides.end() || !safe->recommended || trial == result.trials.end()) {
    conclusion.sentence += " But vramwalk's own tests did not pass with that value.";
    conclusion.next_step = "Install a build for " + card.target + ".";
    return conclusion;
  }
  conclusion.sentence +=
      fmt::format(" vramwalk's tests passed with that value, on the HIP runtime {}.", trial->info.library);
  conclusion.next_step = fmt::format("Start your program with {}={}.", kOverrideVariable, *card.override);
  return conclusion;
}

std::optional<std::string> advice_on_code(const Explanation& log, Result& result) {
  const bool lacks_code = log.leads_with(Cause::target_mismatch);
  if (const std::vector<CardSupport>& cards = result.framework_support; !cards.empty()) {
    if (lacks_code && includes(cards, true, &CardSupport::works)) return where_else_code_lacks(cards);
    return cards.front().sentence + (log.causes.empty() ? "" : " " + log.causes.front().next_step);
  }
  for (SafeOverrides& safe : result.safe_overrides) {
    safe.is_in_conclusion = !safe.advice.empty() && (safe.recommended || lacks_code);
    if (safe.is_in_conclusion) return safe.advice;
  }
  const auto support = lacks_code ? known_support(result, result.trials.front().plan.job.device) : std::nullopt;
  return support && !support->runs ? std::optional(support->sentence) : std::nullopt;
}

}  // namespace vramwalk
