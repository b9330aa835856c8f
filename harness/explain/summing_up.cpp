#include "explain/summing_up.h"

#include <set>

#include "explain/advice.h"
#include "explain/ranking.h"
#include "explain/weighing.h"
#include "model/device_info.h"

namespace vramwalk {
namespace {

// `matches` are in the order in which they happened.
std::optional<Origin> find_first_failure(const RankedCause& likeliest, const std::vector<RuleMatch>& matches,
                                         const Ranks& ranks) {
  const auto strongest = std::ranges::find_if(matches, [&](const RuleMatch& each) {
    return each.gpu == likeliest.gpu && each.rule->causes.contains(likeliest.cause) &&
           each.weight_for(likeliest.cause) == likeliest.weight;
  });
  // A rank that reports a timeout was only waiting for another.
  const bool is_victim =
      strongest->rule->follows && strongest->rule->causes.contains(Cause::interconnect) && likeliest.gpu.empty();
  Origin origin =
      ranks.first_failure(is_victim ? std::vector<Origin>() : transformed(strongest->occurrences, &Occurrence::origin));
  if (as_pci_address(likeliest.gpu)) {
    origin.pci = likeliest.gpu;
  } else if (origin.gpu.empty()) {
    origin.gpu = likeliest.gpu;
  }
  std::set<std::string> gpus;
  for (const RuleMatch& matched : matches) gpus.insert(matched.gpu);
  gpus.erase("");
  const bool is_one_of_several = origin.rank || !origin.host.empty() || (gpus.size() > 1 && !likeliest.gpu.empty());
  return is_one_of_several ? std::optional(origin) : std::nullopt;
}

void add_remark(const Rule& remark, Explanation& explanation) {
  add_once(explanation.notes, remark.means);
  if (explanation.causes.empty() || remark.suite != explanation.causes.front().suite || remark.next.usual.empty())
    return;
  explanation.causes.front().next_step.insert(0, remark.next.usual + " ");
}

}  // namespace

Explanation sum_up(const std::vector<RuleMatch>& matches, Facts facts, const Ranks& ranks, QuotedLines quoted_lines,
                   Platform platform) {
  // Under Wine, a Linux machine logs the names and codes of Windows.
  if (facts.contains("wine")) facts["os"] = {"Linux"};
  const auto is_remark = [](const RuleMatch& matched) { return matched.rule->kind == RuleKind::remark; };
  std::vector<Evidence> dismissed;
  const std::vector<RuleMatch> counted = weigh(filtered(matches, std::not_fn(is_remark)), facts, dismissed);
  for (const Evidence& line : dismissed) quoted_lines.dismiss(line);

  Explanation explanation{.causes = rank_causes(counted, facts, platform_of(facts, platform)), .facts = facts};
  explanation.unknown_errors = quoted_lines.unknown_errors(!explanation.causes.empty());
  explanation.dismissed = quoted_lines.dismissed();
  for (const RuleMatch& remark : filtered(matches, is_remark)) add_remark(*remark.rule, explanation);
  // These serve only the weighing and the advice.
  explanation.is_of_game = is_of_game(explanation.facts);
  for (const char* name : {"use", "other_device", "framework", "wine"}) explanation.facts.erase(name);
  if (explanation.causes.empty()) return explanation;

  explanation.first_failure = find_first_failure(explanation.causes.front(), counted, ranks);
  // A prefix alone is no fact of the log, since whatever stored the log may have added it.
  if (const auto& failed = explanation.first_failure; failed && failed->rank && ranks.has_placed(*failed->rank)) {
    Facts more{{"rank", {std::to_string(*failed->rank)}},
               {"host", {failed->host}},
               {"gpu", {failed->gpu}},
               {"pci", {failed->pci}}};
    std::erase_if(more, [](const auto& fact) { return fact.second.front().empty(); });
    add_facts(explanation.facts, more);
  }
  return explanation;
}

}  // namespace vramwalk
