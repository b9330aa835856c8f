#include "report/comparison_report.h"

#include <ranges>
#include <set>

#include "base/statistics.h"
#include "base/text.h"
#include "compare/finding_growth.h"
#include "report/comparison_answer.h"
#include "report/curve_report.h"
#include "report/run/maps.h"

namespace vramwalk {
namespace {

// The most that a comparison of fleets lists. The JSON has the rest.
constexpr size_t kMostLines = 50;
constexpr size_t kMostTrials = 16;

std::string describe_change(const SetUpChange& change) {
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : value; };
  return fmt::format("Changed {}: from {} to {}", change.what, shown(change.before), shown(change.after));
}

std::vector<std::string> describe_nodes(const Comparison& comparison, Verdict verdict) {
  std::vector<std::string> lines;
  for (const NodeComparison& node : comparison.nodes) {
    if (node.verdict == verdict) lines.push_back(fmt::format("{}, suite {}: {}", node.host, node.suite, node.summary));
  }
  return lines;
}

// A line for each change of set-up, with the cards that have it. The commonest comes first.
std::vector<std::string> tally_set_up_changes(const Comparison& comparison) {
  std::map<std::string, std::set<std::string>> cards;
  for (const TrialComparison& trial : comparison.trials) {
    for (const SetUpChange& change : trial.set_up) cards[describe_change(change)].insert(trial.title());
  }
  std::vector<std::pair<std::string, std::set<std::string>>> changes(cards.begin(), cards.end());
  std::ranges::stable_sort(changes, std::greater{}, [](const auto& change) { return change.second.size(); });
  return transformed(changes, [](const auto& change) {
    const auto& [text, where] = change;
    return fmt::format("{}, on {}", text, where.size() == 1 ? *where.begin() : counted(where.size(), "card"));
  });
}

// A small loss on every card shows here, though it fails none. The links between cards are too many to list.
std::vector<std::string> tally_rates(const Comparison& comparison) {
  std::map<std::pair<std::string, std::string>, std::vector<double>> changes;
  for (const TrialComparison& trial : comparison.trials) {
    for (const RateChange& rate : trial.rates) {
      changes[{trial.name, rate.is_to_card ? rate.title.substr(0, rate.name_size) + " between cards" : rate.title}]
          .push_back(100 * rate.change);
    }
  }
  return transformed(changes, [](const auto& each) {
    const auto& [key, percents] = each;
    return fmt::format("{}, {}: {:+.1f}% (from {:+.1f}% to {:+.1f}%)", key.first, key.second, median(percents),
                       std::ranges::min(percents), std::ranges::max(percents));
  });
}

// Of fleets: the nodes that did not pass, and the changes over all cards.
void add_node_lists(const Comparison& comparison, Blocks& blocks) {
  for (const auto& [heading, lines] : {std::pair{"Worse, or still failing", describe_nodes(comparison, Verdict::fail)},
                                       {"Not fully compared", describe_nodes(comparison, Verdict::incomplete)},
                                       {"Set-up", tally_set_up_changes(comparison)},
                                       {"Median change of each rate", tally_rates(comparison)}}) {
    if (!lines.empty()) blocks.emplace_back(Heading{heading});
    for (const std::string& line : lines | std::views::take(kMostLines)) blocks.emplace_back(Sentence{line});
    if (lines.size() > kMostLines)
      blocks.emplace_back(Sentence{fmt::format("And {} more, with --json.", lines.size() - kMostLines)});
  }
}

Table rate_table(const std::vector<RateChange>& rates) {
  Table table{"", {"Rate", "Base", "New", "Change", "Noise", ""}};
  for (const RateChange& each : rates) {
    const auto formatted = [&](double value) { return Measurement{"", value, {}, each.unit}.formatted_value(); };
    Cell change(fmt::format("{:+.1f}%", 100 * each.change));
    change.change = {each.change, each.noise.value_or(0)};
    Cell judgement(each.judgement == Judgement::same ? "" : replaced(name_of(each.judgement), "-", " "));
    if (each.judgement == Judgement::loss) judgement = {"LOSS", Verdict::fail};
    table.rows.push_back({each.title, formatted(each.before), formatted(each.after), change,
                          each.noise ? fmt::format("{:.1f}%", 100 * *each.noise) : "unknown", judgement});
  }
  return table;
}

bool has_moved(const RateChange& rate) {
  return rate.judgement == Judgement::loss || rate.judgement == Judgement::gain;
}

// The memory before and after, which shows at a glance whether a defect is still there.
void add_maps(const BadDevice& bad, Blocks& blocks) {
  if (std::ranges::all_of(bad.after.findings, &Range::empty, &Finding::range)) return;
  for (const auto& [when, trial] : {std::pair{"Before", &bad.before}, {"Now", &bad.after}}) {
    if (!trial->memory.arena) continue;
    Map map = memory_map(*trial);
    map.title = fmt::format("{}: {}.", when, name_of(trial->verdict));
    blocks.emplace_back(std::move(map));
  }
}

Blocks changes_of(const TrialComparison& trial, bool has_pictures) {
  constexpr size_t kMostFindings = 5;
  Blocks blocks;
  if (trial.bad && has_pictures) add_maps(*trial.bad, blocks);
  for (const SetUpChange& change : trial.set_up) blocks.emplace_back(Sentence{describe_change(change) + "."});
  const auto add = [&](const char* label, Verdict verdict, const std::vector<std::string>& findings) {
    for (const std::string& text : findings | std::views::take(kMostFindings))
      blocks.emplace_back(FindingBlock{verdict, label, text + "."});
    if (findings.size() > kMostFindings)
      blocks.emplace_back(Sentence{fmt::format("And {} more, with --json.", findings.size() - kMostFindings)});
  };
  add("New finding", Verdict::fail, transformed(trial.new_findings, describe_finding));
  add("Worse finding", Verdict::fail, trial.grown_findings);
  add("Vanished finding", Verdict::pass, transformed(trial.vanished_findings, describe_finding));
  if (trial.bad && trial.new_findings.empty() && trial.grown_findings.empty())
    add("Still there", trial.bad->after.verdict, transformed(trial.bad->after.findings, describe_finding));
  if (const auto moved = filtered(trial.rates, has_moved); !moved.empty()) blocks.emplace_back(rate_table(moved));
  if (trial.curves && has_pictures) extend(blocks, overlaid_curves(trial.curves->first, trial.curves->second));
  return blocks;
}

// All of a run's. Of a fleet's, the first of those that became worse.
void add_trial_changes(const Comparison& comparison, Document& document) {
  const bool is_of_fleets = !comparison.nodes.empty();
  size_t shown = 0;
  for (const TrialComparison& trial : comparison.trials) {
    if (is_of_fleets && (!trial.has_regressed() || ++shown > kMostTrials)) continue;
    const std::string title = trial.title() + ", " + trial.name;
    if (const Blocks changes = changes_of(trial, !is_of_fleets); !changes.empty()) {
      document.blocks.emplace_back(Heading{title});
      extend(document.blocks, changes);
    }
    if (const auto others = filtered(trial.rates, std::not_fn(has_moved)); !others.empty())
      document.details.push_back({"Rates that did not clearly change: " + title, {rate_table(others)}});
  }
}

}  // namespace

Document report_on(const Comparison& comparison) {
  Document document = answer_to(comparison);
  if (!comparison.nodes.empty()) add_node_lists(comparison, document.blocks);
  add_trial_changes(comparison, document);
  document.blocks.emplace_back(SectionEnd{});
  for (const std::string& note : comparison.notes) document.blocks.emplace_back(note_of(note));
  document.origin = fmt::format("This compares '{}' with the later '{}'.", comparison.base, comparison.next);
  return document;
}

}  // namespace vramwalk
