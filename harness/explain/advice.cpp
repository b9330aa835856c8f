#include "explain/advice.h"

#include "framework/build_advice.h"
#include "framework/card_support.h"

namespace vramwalk {
namespace {

std::string advice_on_missing_code(const Facts& facts, Platform platform) {
  const std::vector<std::string> cards = values_of(facts, "target");
  const auto framework = framework_in(facts);
  if (!framework) return advice_without_framework(cards.size() == 1 ? cards.front() : "", platform);
  std::vector<std::string> sentences;
  for (const std::string& card : cards) {
    const CardSupport support = support_for(*framework, {.backend = "", .target = card, .platform = platform});
    if (!support.runs) sentences.push_back(support.sentence);
  }
  if (!sentences.empty()) return joined(sentences, " ");
  return (cards.empty() ? "The log lists the framework's targets, but not the card's. "
                        : "The targets that the log lists include the card's, so another library lacks it. ") +
         advice_without_framework("", platform);
}

}  // namespace

bool is_of_game(const Facts& facts) { return values_of(facts, "use") == std::vector<std::string>{"graphics"}; }

std::string next_step_for(Cause cause, const Rule& rule, const Facts& facts, Platform platform) {
  const Advice& general = rule_book().causes.at(cause).next;
  // A rule's own advice is for its likeliest cause.
  const bool leads = rule.causes.at(cause) == rule.greatest_weight();
  if (leads && rule.lacks_code) return advice_on_missing_code(facts, platform);
  const Advice& advice = leads && !rule.next.usual.empty() ? rule.next : general;
  if (is_of_game(facts) && !general.for_games.empty()) return advice_for(platform, general.for_games);
  const bool has_own_text = platform == Platform::windows && !advice.on_windows.empty();
  return advice_for(platform, has_own_text ? advice.on_windows : advice.usual);
}

}  // namespace vramwalk
