#include "fleet/fleet.h"

#include <set>

#include "base/input_error.h"
#include "base/text.h"
#include "fleet/fleet_outliers.h"
#include "fleet/host_list.h"
#include "judge/advice.h"
#include "judge/diagnosis.h"
#include "judge/like_cards.h"
#include "judge/summary.h"

namespace vramwalk {
namespace {

// NVIDIA's UUID is the same through every driver, and tells the parts of one card apart. AMD's is not.
std::string card_key_of(const TrialResult& trial) {
  const bool by_uuid = trial.info.pci.empty() || trial.info.backend == "cuda" || trial.info.name.starts_with("NVIDIA");
  return by_uuid ? trial.info.pci + trial.info.uuid : trial.info.pci;
}

// Its node, and what tells it from the node's other cards.
using CardPlace = std::pair<std::string, std::string>;
CardPlace place_of(const FleetCard& card) { return {card.host, card_key_of(card.trial)}; }

// A run of the chip or the links belongs to the same card's run of the memory. The worse of the two stands for both.
void merge_suites(FleetCards& cards) {
  size_t kept = 0;
  std::map<CardPlace, std::vector<size_t>> places;
  for (FleetCard& card : cards) {
    std::vector<size_t>& known = places[place_of(card)];
    const auto place = std::ranges::find_if(known, [&](size_t index) {
      const TrialResult& other = cards[index].trial;
      return other.plan.suite_name != card.trial.plan.suite_name && (!other.memory.arena || !card.trial.memory.arena);
    });
    if (place == known.end()) {
      known.push_back(kept);
      std::swap(cards[kept++], card);
      continue;
    }
    FleetCard& same = cards[*place];
    if (card.trial.plan.tests_memory && !same.trial.memory.arena) std::swap(same, card);
    std::ranges::move(card.trial.measurements, std::back_inserter(same.trial.measurements));
    extend(same.trial.findings, card.trial.findings);
    if (!is_worse(card.verdict, same.verdict)) continue;
    same.verdict = card.verdict;
    same.summary = card.summary;
    same.diagnosis = card.diagnosis;
    same.folder = card.folder;
  }
  cards.resize(kept);
}

// Each run has compared only the cards of its own node.
void compare_across_nodes(FleetCards& cards) {
  // A card is not held against its own other runs alone.
  const auto is_first = [&](const FleetCard& card) { return place_of(card) == place_of(cards.front()); };
  if (std::ranges::all_of(cards, is_first)) return;
  std::vector<TrialResult*> trials;
  for (FleetCard& card : cards) trials.push_back(&card.trial);
  compare_like_cards(trials);
  for (FleetCard& card : cards) {
    TrialResult& trial = card.trial;
    if (trial.verdict != Verdict::pass || !includes(trial.findings, Verdict::degraded, &Finding::verdict)) continue;
    trial.verdict = Verdict::degraded;
    card.give_verdict(Verdict::degraded, describe_outcome(trial) + ": " + trial.findings.back().message);
    give_advice(trial);
  }
}

// Where other cards had their memory tested, this one's test did not start, or lost the card.
void require_memory_tests(FleetCards& cards) {
  std::set<CardPlace> tested;
  for (const FleetCard& card : cards) {
    if (card.trial.plan.tests_memory) tested.insert(place_of(card));
  }
  if (tested.empty()) return;
  for (FleetCard& card : cards) {
    const TrialResult& trial = card.trial;
    if (tested.contains(place_of(card)) || trial.passive || !is_worse(Verdict::incomplete, card.verdict)) continue;
    card.give_verdict(Verdict::incomplete,
                      fmt::format("has a run of {}, but its memory was not tested", trial.plan.suite_name));
  }
}

std::set<std::string> nodes_with_discrete_cards(const Fleet& fleet) {
  std::set<std::string> nodes;
  for (const FleetCard& card : fleet.cards) {
    if (card.trial.info.kind == MemoryKind::discrete) nodes.insert(card.host);
  }
  return nodes;
}

// Neither an integrated GPU nor a card or a node that was run twice may stand in for a missing one.
void count_against(const Expectation& expected, Fleet& fleet) {
  std::map<std::string, std::set<std::string>> cards_by_node;
  for (const std::string& host : fleet.hosts) cards_by_node[host];
  const std::set<std::string> nodes_with_cards = nodes_with_discrete_cards(fleet);
  size_t results = 0;
  for (const FleetCard& card : fleet.cards) {
    if (card.trial.info.kind != MemoryKind::discrete && nodes_with_cards.contains(card.host)) continue;
    // The MIG instances of a card are one card.
    const DeviceInfo& info = card.trial.info;
    const bool is_new =
        cards_by_node[card.host].insert(info.is_mig_instance() ? info.pci : card_key_of(card.trial)).second;
    results += is_new || !info.is_mig_instance() ? 1U : 0U;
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
    // As a total it would be met with cards to spare, and one node could have that many.
    if (fleet.nodes > 1 && !expected.gpus_per_node && (*gpus <= fullest || (*gpus < total && *gpus <= 2 * fullest))) {
      throw InputError(
          fmt::format("--expect-gpus {0} could mean each of the {1} nodes, or all together; give "
                      "--expect-gpus-per-node {0} for each node, or give both options, and --expect-gpus is the total",
                      *gpus, fleet.nodes));
    }
    if (total < *gpus) {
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

void find_missing_hosts(const std::vector<std::string>& hosts, Fleet& fleet) {
  const std::vector<std::string> reported(fleet.hosts.begin(), fleet.hosts.end());
  fleet.missing_hosts = hosts_not_in(hosts, reported);
  for (const std::string& host : fleet.missing_hosts) fleet.missing.push_back({host, host + " has no result"});
  if (const auto others = hosts_not_in(reported, hosts); !hosts.empty() && !others.empty())
    fleet.notes.push_back("These nodes are not on the host list: " + joined(others));
}

void degrade_outliers(Fleet& fleet) {
  for (FleetCard& card : fleet.cards) {
    if (card.outliers.empty() || card.verdict != Verdict::pass) continue;
    card.give_verdict(Verdict::degraded, "is unlike the others of its model: " + joined(card.outliers, "; "));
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
  const auto is_odd = [](const FleetCard& card) { return card.verdict == Verdict::pass && !card.outliers.empty(); };
  if (const auto odd = std::ranges::count_if(fleet.cards, is_odd)) text += fmt::format("; {} unlike the others", odd);
  const auto skips_memory = [](const FleetCard& card) { return !card.trial.plan.tests_memory; };
  if (!fleet.cards.empty() && std::ranges::all_of(fleet.cards, skips_memory)) text += "; no memory was tested";
  if (!fleet.damaged.empty()) text += "; " + counted(fleet.damaged.size(), "damaged run");
  if (fleet.missing_hosts.size() > 1)
    return text + "; " + counted(fleet.missing_hosts.size(), "node") + " have no result.";
  return text + (fleet.missing.empty() ? "" : "; " + fleet.missing.front().text) + ".";
}

}  // namespace

void FleetCard::give_verdict(Verdict worse, const std::string& clause) {
  verdict = worse;
  diagnosis = clause;
  summary = trial.info.id() + " " + clause;
}

std::string FleetCard::action() const {
  const auto finding = std::ranges::find(trial.findings, verdict, &Finding::verdict);
  if (finding != trial.findings.end() && verdict != Verdict::pass) return finding->action;
  const bool is_only_odd = !outliers.empty() && !is_worse(verdict, Verdict::degraded);
  return is_only_odd ? "Check its settings, its cooling and its slot against the others, and test it again." : "";
}

u64 Fleet::count(Verdict wanted) const {
  return static_cast<u64>(std::ranges::count(cards, wanted, &FleetCard::verdict));
}

void add_run(Fleet& fleet, const Result& run) {
  fleet.verdict = worse_of(fleet.verdict, run.verdict);
  fleet.hosts.insert(run.run.host);
  add_node_problems(run, fleet);
  for (const TrialResult* trial : worst_trials(run)) {
    fleet.cards.push_back({run.run.host, run.folder, *trial, diagnose(*trial, run.second_opinions).clause});
    // Only the diagnosis needs it.
    fleet.cards.back().trial.telemetry.timeline = std::vector<TimePoint>();
  }
}

void judge_fleet(Fleet& fleet, const Expectation& expected) {
  if (!fleet.damaged.empty()) fleet.verdict = worse_of(fleet.verdict, Verdict::incomplete);
  compare_across_nodes(fleet.cards);
  merge_suites(fleet.cards);
  require_memory_tests(fleet.cards);
  find_outliers(fleet.cards, expected.is_strict);
  if (expected.is_strict) degrade_outliers(fleet);
  std::ranges::stable_sort(fleet.cards, is_worse, &FleetCard::verdict);
  if (!fleet.cards.empty()) fleet.verdict = worse_of(fleet.verdict, fleet.cards.front().verdict);
  const auto is_passive = [](const FleetCard& card) { return card.trial.passive.has_value(); };
  if (const auto count = static_cast<u64>(std::ranges::count_if(fleet.cards, is_passive)))
    fleet.notes.push_back("No memory was tested on " + counted(count, "card") + " with only a passive check");

  find_missing_hosts(expected.hosts, fleet);
  count_against(expected, fleet);
  if (!fleet.missing.empty()) fleet.verdict = Verdict::fail;
  fleet.summary = tally_of(fleet);
}

}  // namespace vramwalk
