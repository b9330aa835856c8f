#include "explain/ranking.h"

#include <set>

#include "explain/advice.h"

namespace vramwalk {
namespace {

constexpr size_t kKeptEvidence = 4;

RankedCause gather_cause(Cause name, std::vector<const RuleMatch*> matches, const Facts& facts, Platform platform) {
  std::ranges::stable_sort(matches, std::greater{}, [&](const RuleMatch* each) { return each->weight_for(name); });
  const Rule& strongest = *matches.front()->rule;
  const CauseText& text = rule_book().causes.at(name);
  RankedCause cause;
  cause.cause = name;
  cause.gpu = matches.front()->gpu;
  cause.weight = matches.front()->weight_for(name);
  cause.cannot_prove = text.cannot_prove;
  cause.next_step = next_step_for(name, strongest, facts, platform);
  cause.suite = strongest.suite.empty() ? text.suite : strongest.suite;

  std::set<u64> lines;
  for (const RuleMatch* matched : matches) {
    for (const Occurrence& occurrence : matched->occurrences) lines.insert(occurrence.line);
    cause.line_count = std::max(cause.line_count, matched->line_count);
    const bool shown = includes(cause.evidence, matched->first.line, &Evidence::line) &&
                       includes(cause.evidence, matched->first.text, &Evidence::text);
    if (!shown && cause.evidence.size() < kKeptEvidence) cause.evidence.push_back(matched->first);
  }
  cause.line_count = std::max<u64>(cause.line_count, lines.size());
  cause.lines.assign(lines.begin(), lines.end());
  cause.lines.resize(std::min(lines.size(), kKeptLines));
  return cause;
}

}  // namespace

std::vector<RankedCause> rank_causes(const std::vector<RuleMatch>& matches, const Facts& facts, Platform platform) {
  std::map<std::string, ByCause<std::vector<const RuleMatch*>>> by_gpu_and_cause;
  for (const RuleMatch& matched : matches) {
    for (const auto& [name, weight] : matched.rule->causes) {
      // A game's shaders are compiled by the driver, for the card that is there.
      if (name != Cause::target_mismatch || weight == matched.rule->greatest_weight() || !is_of_game(facts))
        by_gpu_and_cause[matched.gpu][name].push_back(&matched);
    }
  }
  std::vector<RankedCause> causes;
  for (const auto& [gpu, by_cause] : by_gpu_and_cause) {
    for (const auto& [name, group] : by_cause) causes.push_back(gather_cause(name, group, facts, platform));
  }
  // Of equals, the one that came first may have led to the others.
  std::ranges::stable_sort(causes, {}, [&](const RankedCause& cause) {
    return std::pair(~cause.weight, by_gpu_and_cause.at(cause.gpu).at(cause.cause).front() - matches.data());
  });
  // What is far weaker than a GPU's likeliest cause is most likely its consequence.
  std::map<std::string, u32> strongest;
  for (const RankedCause& cause : causes) strongest.try_emplace(cause.gpu, cause.weight);
  std::erase_if(causes, [&](const RankedCause& cause) { return 2 * cause.weight < strongest.at(cause.gpu); });
  return causes;
}

}  // namespace vramwalk
