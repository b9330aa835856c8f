#include "fleet/fleet.h"

#include <set>

#include "base/text.h"
#include "fleet/fleet_outliers.h"
#include "fleet/host_list.h"
#include "judge/summary.h"

namespace vramwalk {
namespace {

// NVIDIA's UUID is the same through every driver, and tells the parts of one card apart. AMD's is not.
std::string card_key_of(const TrialResult& trial) {
  const bool by_uuid = trial.info.pci.empty() || trial.info.backend == "cuda" || trial.info.name.starts_with("NVIDIA");
  return by_uuid ? trial.info.pci + trial.info.uuid : trial.info.pci;
}

// A run of the chip or the links belongs to the same card's run of the memory. The worse of the two stands for both.
void add_card(std::vector<FleetCard>& cards, FleetCard card) {
  const auto same = std::ranges::find_if(cards, [&](const FleetCard& other) {
    return other.host == card.host && card_key_of(other.trial) == card_key_of(card.trial) &&
           other.trial.plan.suite_name != card.trial.plan.suite_name &&
           (!other.trial.memory.arena || !card.trial.memory.arena);
  });
  if (same == cards.end()) {
    cards.push_back(std::move(card));
    return;
  }
  if (card.trial.memory.arena) std::swap(*same, card);
  extend(same->trial.measurements, card.trial.measurements);
  extend(same->trial.findings, card.trial.findings);
  if (!is_worse(card.verdict, same->verdict)) return;
  same->verdict = card.verdict;
  same->summary = card.summary;
  same->folder = card.folder;
}

std::set<std::string> nodes_with_discrete_cards(const Fleet& fleet) {
  std::set<std::string> nodes;
  for (const FleetCard& card : fleet.cards) {
    if (card.trial.info.kind == MemoryKind::discrete) nodes.insert(card.host);
  }
  return nodes;
}

// Neither an integrated GPU nor a card or a node that was run twice may stand in for a missing one.
void count_against(const Expectation& expected, const std::vector<Result>& runs, Fleet& fleet) {
  std::map<std::string, std::set<std::string>> cards_by_node;
  for (const Result& run : runs) cards_by_node[run.run.host];
  const std::set<std::string> nodes_with_cards = nodes_with_discrete_cards(fleet);
  size_t results = 0;
  for (const FleetCard& card : fleet.cards) {
    if (card.trial.info.kind != MemoryKind::discrete && nodes_with_cards.contains(card.host)) continue;
    ++results;
    cards_by_node[card.host].insert(card_key_of(card.trial));
  }
  fleet.nodes = cards_by_node.size();
  u64 total = 0;
  u64 fullest = 0;
  for (const auto& [node, cards] : cards_by_node) {
    total += cards.size();
    fullest = std::max<u64>(fullest, cards.size());
  }
  if (total < results)
    fleet.notes.push_back(fmt::format("These are {} results from {}", results, counted(total, "different card")));
  if (fleet.nodes < expected.nodes)
    fleet.missing.push_back({"", fmt::format("only {} of {} nodes reported", fleet.nodes, expected.nodes.value_or(0))});
  u64 on_each_node = expected.gpus_per_node.value_or(0);
  if (const auto gpus = expected.gpus) {
    const bool is_ambiguous = fleet.nodes > 1 && !expected.gpus_per_node;
    const bool is_for_each_node = is_ambiguous && *gpus <= fullest;
    if (is_ambiguous) {
      fleet.notes.push_back(fmt::format(
          "--expect-gpus {} was read as {}; --expect-gpus-per-node is exact", *gpus,
          is_for_each_node ? "the count on each node" : "the total of all nodes, since no node has so many"));
    }
    if (is_for_each_node) {
      on_each_node = *gpus;
    } else if (total < *gpus) {
      fleet.missing.push_back({"", fmt::format("only {} of {} GPUs reported", total, *gpus)});
      on_each_node = expected.gpus_per_node.value_or(fullest);
    }
  }
  for (const auto& [node, cards] : cards_by_node) {
    if (cards.size() < on_each_node)
      fleet.missing.push_back(
          {node, fmt::format("{} has {}, not {}", node, counted(cards.size(), "GPU"), on_each_node)});
  }
}

void find_missing_hosts(const std::vector<std::string>& hosts, const std::vector<Result>& runs, Fleet& fleet) {
  const auto reported = transformed(runs, [](const Result& run) -> std::string { return run.run.host; });
  fleet.missing_hosts = hosts_not_in(hosts, reported);
  for (const std::string& host : fleet.missing_hosts) fleet.missing.push_back({host, host + " has no result"});
  if (const auto others = hosts_not_in(reported, hosts); !hosts.empty() && !others.empty())
    fleet.notes.push_back("These nodes are not on the host list: " + joined(others));
}

void degrade_outliers(Fleet& fleet) {
  for (FleetCard& card : fleet.cards) {
    if (card.outliers.empty() || card.verdict != Verdict::pass) continue;
    card.verdict = Verdict::degraded;
    card.summary =
        fmt::format("{} is unlike the others of its model: {}", card.trial.info.id(), joined(card.outliers, "; "));
    fleet.verdict = worse_of(fleet.verdict, Verdict::degraded);
  }
}

// What a run says beside its cards.
void add_node_problems(const Result& run, Fleet& fleet) {
  if (run.lacks_gpus())
    fleet.missing.push_back({run.run.host, run.run.host + " " + describe_missing_gpus(run), run.folder});
  if (!run.trials.empty() && run.problems.empty()) return;
  const std::string problem = run.problems.empty() ? "no GPU was found" : run.problems.front();
  fleet.unfinished.push_back({run.run.host, problem, run.folder});
  fleet.notes.push_back(fmt::format("{} ({}): {}", run.run.host, run.folder, problem));
}

std::string tally_of(const Fleet& fleet) {
  std::vector<std::string> parts{fmt::format("{} pass", fleet.count(Verdict::pass))};
  for (const Verdict verdict : {Verdict::fail, Verdict::incomplete, Verdict::degraded}) {
    if (const u64 count = fleet.count(verdict)) parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  std::string text = joined(parts) + " on " + counted(fleet.nodes, "node");
  if (!fleet.damaged.empty()) text += "; " + counted(fleet.damaged.size(), "damaged run");
  if (fleet.missing_hosts.size() > 1)
    return text + "; " + counted(fleet.missing_hosts.size(), "node") + " have no result.";
  return text + (fleet.missing.empty() ? "" : "; " + fleet.missing.front().text) + ".";
}

}  // namespace

std::string FleetCard::action() const {
  const auto finding = std::ranges::find(trial.findings, verdict, &Finding::verdict);
  return finding == trial.findings.end() || verdict == Verdict::pass ? "" : finding->action;
}

u64 Fleet::count(Verdict wanted) const {
  return static_cast<u64>(std::ranges::count(cards, wanted, &FleetCard::verdict));
}

Fleet merge_fleet(const std::vector<Result>& runs, const std::vector<DamagedRun>& damaged,
                  const Expectation& expected) {
  Fleet fleet;
  fleet.damaged = damaged;
  if (!damaged.empty()) fleet.verdict = Verdict::incomplete;
  for (const Result& run : runs) {
    fleet.verdict = worse_of(fleet.verdict, run.verdict);
    for (const TrialResult* trial : worst_trials(run)) add_card(fleet.cards, {run.run.host, run.folder, *trial});
    add_node_problems(run, fleet);
  }
  find_outliers(fleet.cards, expected.is_strict);
  if (expected.is_strict) degrade_outliers(fleet);
  std::ranges::stable_sort(fleet.cards, is_worse, &FleetCard::verdict);
  const auto is_passive = [](const FleetCard& card) { return card.trial.passive.has_value(); };
  if (const auto count = static_cast<u64>(std::ranges::count_if(fleet.cards, is_passive)))
    fleet.notes.push_back("No memory was tested on " + counted(count, "card") + " with only a passive check");

  find_missing_hosts(expected.hosts, runs, fleet);
  count_against(expected, runs, fleet);
  if (!fleet.missing.empty()) fleet.verdict = Verdict::fail;
  fleet.summary = tally_of(fleet);
  return fleet;
}

}  // namespace vramwalk
