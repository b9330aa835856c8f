#include "report/run/answer.h"

#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "judge/summary.h"
#include "report/run/gap_report.h"
#include "report/run/normal_rate.h"

namespace vramwalk {
namespace {

using CardTrials = std::vector<const TrialResult*>;

std::string model_of_card(const TrialResult& trial) {
  return trial.info.kind == MemoryKind::host ? "System RAM" : trial.info.name;
}

// With the environment, unless the card did the same in all of several.
std::string model_in_environment(const TrialResult& card, const Result& result) {
  size_t alike = 0;
  size_t all = 0;
  for (const TrialResult& trial : result.trials) {
    if (!trial.counts || trial.plan.card != card.plan.card || trial.plan.suite_name != card.plan.suite_name) continue;
    ++all;
    if (trial.verdict == card.verdict) ++alike;
  }
  return model_of_card(card) + (all > 1 && alike == all ? "" : describe_failing_environment(card));
}

// Cards of which the same is to be said.
struct CardGroup {
  std::string model;
  Diagnosis diagnosis;
  CardTrials cards{};

  [[nodiscard]] Verdict verdict() const { return cards.front()->verdict; }
  [[nodiscard]] std::string ids() const {
    return joined(transformed(cards, [](const TrialResult* card) { return card->info.id(); }));
  }
};

// Both ends of a bad link have the finding, and it is told of the first.
bool is_other_end(const TrialResult& card, const std::vector<CardGroup>& groups) {
  const auto is_told = [&](const Finding& finding) {
    return std::ranges::any_of(
        groups, [&](const CardGroup& group) { return group.cards.front()->has_other_end_of(finding, card); });
  };
  return !card.findings.empty() && card.problems.empty() && std::ranges::all_of(card.findings, is_told);
}

// The worst first. Cards that simply passed are left out, unless there is only one.
std::vector<CardGroup> groups_of(const Result& result, const Diagnoses& diagnoses, CardTrials cards) {
  std::ranges::stable_sort(cards, is_worse, &TrialResult::verdict);
  std::vector<CardGroup> groups;
  for (const TrialResult* card : cards) {
    const Diagnosis& diagnosis = diagnoses.at(card);
    const bool is_plain = card->verdict == Verdict::pass && card->findings.empty() && diagnosis.defect == Defect::other;
    if ((is_plain && cards.size() > 1) || is_other_end(*card, groups)) continue;
    const std::string model = model_in_environment(*card, result);
    const auto same = std::ranges::find_if(groups, [&](const CardGroup& group) {
      return group.model == model && group.diagnosis.clause == diagnosis.clause &&
             group.diagnosis.advice == diagnosis.advice;
    });
    (same == groups.end() ? groups.emplace_back(CardGroup{model, diagnosis}) : *same).cards.push_back(card);
  }
  return groups;
}

std::string describe_group(const CardGroup& group, size_t all_cards) {
  const std::string& model = group.model;
  const size_t count = group.cards.size();
  std::string subject = all_cards == 1 ? model : fmt::format("{} ({})", model, group.ids());
  if (count > 1)
    subject = count == all_cards ? fmt::format("each of the {} cards ({})", count, model)
                                 : fmt::format("each of {} cards ({}: {})", count, model, group.ids());
  return subject + " " + group.diagnosis.clause + ".";
}

std::string describe_all_passing(const CardTrials& cards) {
  std::vector<std::string> models;
  std::optional<double> least_share;
  for (const TrialResult* card : cards) {
    add_once(models, model_of_card(*card));
    if (const auto share = low_share_of(*card)) least_share = std::min(*share, least_share.value_or(1));
  }
  const auto passive =
      static_cast<size_t>(std::ranges::count_if(cards, [](const auto* card) { return card->passive.has_value(); }));
  std::string text = fmt::format("all {} cards ({}) passed", cards.size(), listed(models));
  if (passive > 0)
    text += fmt::format(", but {} only checked passively",
                        passive == cards.size() ? "were" : fmt::format("{} of them", passive));
  if (least_share) text += fmt::format(", with as little as {} of a card tested", format_share(*least_share));
  const bool hides_errors = std::ranges::any_of(cards, &TrialResult::lacks_ecc_counts);
  return text + (hides_errors ? "; ECC counters cannot be read." : ".");
}

// What is to be said, the gravest first. The first of them is the headline.
std::vector<std::string> sentences_of(const Result& result, const CardTrials& cards,
                                      const std::vector<CardGroup>& groups) {
  constexpr size_t kMostGroups = 4;
  std::vector<std::pair<Verdict, std::string>> all;
  if (result.lacks_gpus()) all.emplace_back(Verdict::fail, "vramwalk " + describe_missing_gpus(result) + ".");
  const auto is_cut_short = [](const TrialResult* card) { return card->verdict == Verdict::incomplete; };
  const bool has_stopped_all = !result.problems.empty() && cards.size() == 1 && is_cut_short(cards.front());
  for (const std::string& problem : result.problems) {
    const bool names_card = has_stopped_all && &problem == result.problems.data();
    all.emplace_back(Verdict::incomplete,
                     names_card ? fmt::format("{} was not fully tested: {}.", model_of_card(*cards.front()), problem)
                                : problem + ".");
  }
  if (cards.empty() && all.empty()) all.emplace_back(Verdict::incomplete, "no GPU was found, so nothing was tested.");
  const auto passed = static_cast<size_t>(std::ranges::count(cards, Verdict::pass, &TrialResult::verdict));
  if (passed > 1 && passed == cards.size()) all.emplace_back(Verdict::pass, describe_all_passing(cards));
  for (const CardGroup& group : groups | std::views::take(kMostGroups)) {
    if (!has_stopped_all) {
      all.emplace_back(group.verdict(), describe_group(group, cards.size()));
    } else if (!phrases_of(cards.front()->findings, Verdict::incomplete).empty()) {
      all.emplace_back(group.verdict(), "it " + group.diagnosis.clause + ".");
    } else if (!cards.front()->problems.empty()) {
      all.emplace_back(group.verdict(), cards.front()->problems.front() + ".");
    }
  }
  if (groups.size() > kMostGroups) all.emplace_back(Verdict::pass, "The table has the other cards.");
  std::ranges::stable_sort(all, is_worse, [](const auto& each) { return each.first; });
  if (passed > 0 && passed < cards.size())
    all.front().second += fmt::format(" {} of the {} cards passed.", passed, cards.size());
  return transformed(all, [](const auto& each) { return each.second; });
}

// Where the cards need different things, each piece of advice names those that it is for.
std::vector<std::string> advice_of(const Result& result, const std::vector<CardGroup>& groups,
                                   std::vector<std::string>& told) {
  std::vector<std::pair<std::string, std::vector<std::string>>> pieces;
  for (const CardGroup& group : groups) {
    for (const std::string& advice : group.diagnosis.advice) {
      if (!includes(told, advice)) pieces.emplace_back(advice, std::vector<std::string>());
      add_once(told, advice);
      std::ranges::find(pieces, advice, [](const auto& piece) { return piece.first; })->second.push_back(group.ids());
    }
  }
  std::vector<std::string> advice = transformed(pieces, [&](const auto& piece) {
    return piece.second.size() == groups.size() ? piece.first
                                                : fmt::format("For {}: {}", joined(piece.second), piece.first);
  });
  if (result.lacks_gpus())
    advice.insert(advice.begin(),
                  "Check that every card is seated and powered, and see what `vramwalk list` says of it.");
  if (result.trials.empty() && !result.lacks_gpus()) {
    advice.emplace_back(
        "If this machine has a GPU, follow the advice below. To test its own RAM instead, pass --device host.");
  } else if (advice.empty() && result.verdict == Verdict::incomplete) {
    const bool was_cut_short =
        !result.problems.empty() && !includes(result.trials, Verdict::pass, &TrialResult::verdict);
    advice.emplace_back(was_cut_short ? "This is no pass and no failure. Run it again, and let it finish."
                                      : "This is no pass and no failure. Remove that cause, and run it again.");
  }
  return advice;
}

// `repro` answers another question: whether the card is behind the error in the log.
void lead_with_conclusion(const Conclusion& conclusion, const CardTrials& cards, Document& document) {
  document.label = upper_case(replaced(name_of(conclusion.outcome), "-", " "));
  const bool blames_other =
      conclusion.cause && conclusion.cause != Cause::vram && conclusion.cause != Cause::bus_or_power;
  if (conclusion.outcome == Reproduction::reproduced && blames_other && !cards.empty()) {
    const TrialResult& worst = **std::ranges::min_element(cards, is_worse, &TrialResult::verdict);
    document.headline = fmt::format("on {}, the tests point to {}.", worst.info.name,
                                    title_of(conclusion.cause.value_or(Cause::driver)));
  }
  if (conclusion.sentence != document.headline)
    document.blocks.emplace_back(Sentence{conclusion.sentence, "Conclusion"});
  for (const std::string& difference : conclusion.differences) document.blocks.emplace_back(Sentence{difference});
}

std::string advice_after_pass(const Result& result, bool is_rate_low) {
  if (is_rate_low) return "Close other programs, undo clock or power limits, and test again.";
  return is_thorough(result) ? "Nothing. This was a thorough test."
                             : "Nothing is wrong so far. To test more, see \"Next\" below.";
}

}  // namespace

Document answer_to(const Result& result, const Diagnoses& diagnoses, std::vector<std::string>& told_advice) {
  const CardTrials cards = worst_trials(result);
  const std::vector<CardGroup> groups = groups_of(result, diagnoses, cards);
  const std::vector<std::string> sentences = sentences_of(result, cards, groups);
  Document document{result.verdict, upper_case(name_of(result.verdict)), sentences.front()};
  for (const std::string& sentence : sentences | std::views::drop(1))
    document.blocks.emplace_back(Sentence{capitalized(sentence)});
  std::vector<std::string> advice = advice_of(result, groups, told_advice);
  if (result.conclusion) {
    lead_with_conclusion(*result.conclusion, cards, document);
    if (!result.conclusion->next_step.empty()) advice = {result.conclusion->next_step};
  } else if (result.verdict == Verdict::pass) {
    const std::vector<RateRemark> rates = judge_rates(cards);
    for (const RateRemark& rate : rates) document.blocks.emplace_back(Sentence{rate.text, rate.label});
    if (advice.empty() && result.safe_overrides.empty())
      advice.push_back(advice_after_pass(result, includes(rates, true, &RateRemark::is_low)));
  }
  if (!advice.empty()) document.blocks.emplace_back(AdviceBlock{advice});
  return document;
}

}  // namespace vramwalk
