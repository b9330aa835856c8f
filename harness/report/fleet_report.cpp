#include "report/fleet_report.h"

#include <ranges>

#include "base/text.h"
#include "judge/summary.h"

namespace vramwalk {
namespace {

// The most entries in a list, unless it is of failed cards. The JSON has the rest.
constexpr size_t kUsuallyShown = 50;

constexpr Mark kPassedCard{1, "pass", '=', Verdict::pass, kRightData.style};
constexpr Mark kOddCard{2, "unlike the others", '~', Verdict::degraded, "odd"};
constexpr Mark kDegradedCard{3, "degraded", 'S', Verdict::degraded, kSlow.style};
constexpr Mark kIncompleteCard{4, "incomplete", '?', Verdict::incomplete, kUntested.style};
constexpr Mark kFailedCard{5, "fail", 'X', Verdict::fail, kWrong.style};
constexpr Mark kMissingCard{6, "missing", '!', Verdict::fail, kStopped.style};

using CardList = std::vector<const FleetCard*>;

Mark mark_of_card(const FleetCard& card) {
  switch (card.verdict) {
    case Verdict::fail: return kFailedCard;
    case Verdict::incomplete: return kIncompleteCard;
    case Verdict::degraded: return kDegradedCard;
    case Verdict::pass: break;
  }
  return card.outliers.empty() ? kPassedCard : kOddCard;
}

CardList cards_marked(const Fleet& fleet, const Mark& mark) {
  CardList cards;
  for (const FleetCard& card : fleet.cards) {
    if (mark_of_card(card) == mark) cards.push_back(&card);
  }
  return cards;
}

// Nodes in the order of their names, and each one's cards in that of their addresses.
std::vector<GridRow> grid_rows(const Fleet& fleet) {
  std::map<std::string, std::multimap<std::string, Mark>> nodes;
  for (const FleetCard& card : fleet.cards) nodes[card.host].emplace(card.trial.info.pci, mark_of_card(card));
  for (const NodeProblem& missing : fleet.missing) {
    if (!missing.host.empty()) nodes[missing.host].emplace("last", kMissingCard);
  }
  return transformed(nodes, [](const auto& node) {
    return GridRow{node.first, transformed(node.second, [](const auto& card) { return card.second; })};
  });
}

// Of a large fleet, only the worst nodes come before the lists.
void add_grid(const Fleet& fleet, Document& document) {
  constexpr size_t kMostLeading = 64;
  std::vector<GridRow> rows = grid_rows(fleet);
  if (rows.size() > kMostLeading) {
    document.details.push_back({"All nodes", {Grid{rows}}});
    std::ranges::stable_sort(rows, std::greater(),
                             [](const GridRow& row) { return std::ranges::max(row.marks, std::less()).rank; });
    rows.resize(kMostLeading);
  }
  document.blocks.emplace_back(Grid{std::move(rows)});
}

std::string name_of_card(const FleetCard& card) { return std::string(trimmed(card.host + " " + card.trial.info.id())); }

std::string trouble_of_card(const FleetCard& card) {
  return card.verdict == Verdict::pass ? joined(card.outliers, "; ") : card.diagnosis;
}

bool has_several_models(const Fleet& fleet) {
  return std::ranges::any_of(
      fleet.cards, [&](const FleetCard& card) { return card.trial.info.name != fleet.cards.front().trial.info.name; });
}

// The tally, and then the worst card.
std::string fleet_headline(const Fleet& fleet) {
  if (fleet.cards.empty()) return fleet.summary;
  const FleetCard& worst = *std::ranges::max_element(fleet.cards, std::less(), mark_of_card);
  if (mark_of_card(worst) == kPassedCard)
    return fleet.summary + (has_several_models(fleet) ? "" : " The model is " + worst.trial.info.name + ".");
  return fmt::format("{} {} ({}) {}.", fleet.summary, worst.trial.info.name, name_of_card(worst),
                     worst.verdict == Verdict::pass ? "stands out: " + worst.outliers.front() : worst.diagnosis);
}

std::string fleet_advice(const Fleet& fleet) {
  const auto named = [&](const Mark& mark, const char* adjective) {
    const CardList cards = cards_marked(fleet, mark);
    constexpr size_t kMostNamed = 3;
    if (cards.size() > kMostNamed) return fmt::format("the {} {}", cards.size(), adjective);
    return cards.empty() ? "" : listed(transformed(cards, [](const FleetCard* card) { return name_of_card(*card); }));
  };
  std::vector<std::string> steps;
  if (!fleet.missing.empty()) steps.emplace_back("Find what is missing.");
  if (const auto cards = named(kFailedCard, "failed cards"); !cards.empty())
    steps.push_back("Take " + cards + " out of service.");
  if (const auto cards = named(kIncompleteCard, "unfinished cards"); !cards.empty())
    steps.push_back("Test " + cards + " again.");
  if (!fleet.damaged.empty() || !fleet.unfinished.empty())
    steps.emplace_back("Repeat the runs that are damaged or did not finish.");
  if (const auto cards = named(kDegradedCard, "degraded cards"); !cards.empty())
    steps.push_back("Look into " + cards + ".");
  if (const auto cards = named(kOddCard, "that are unlike the others"); !cards.empty())
    steps.push_back("Check the settings, the cooling and the slot of " + cards + ".");
  return steps.empty() ? "Nothing." : joined(steps, " ");
}

void add_list(const std::string& heading, Blocks entries, size_t most, Blocks& blocks) {
  if (entries.empty()) return;
  blocks.emplace_back(Heading{heading});
  const size_t more = subtract_or_zero(entries.size(), most);
  entries.resize(entries.size() - more);
  extend(blocks, entries);
  if (more > 0) blocks.emplace_back(Sentence{fmt::format("And {} more, with --json.", more)});
}

Blocks as_sentences(const std::vector<std::string>& texts) {
  return transformed(texts, [](const std::string& text) { return Block(Sentence{text}); });
}

// A card that is to be pulled comes with what finds it in the rack. Each piece of advice is given once.
Block entry_of(const FleetCard& card, bool names_model, std::vector<std::string>& told) {
  FindingBlock entry{mark_of_card(card).colour, name_of_card(card),
                     (names_model ? card.trial.info.name + " " : "") + trouble_of_card(card) + "."};
  if (card.verdict == Verdict::pass) return entry;
  if (!card.outliers.empty() && card.trial.verdict != Verdict::pass && !card.trial.has(FindingKind::slow_card))
    entry.remarks.push_back("Also " + joined(card.outliers, "; ") + ".");
  const std::string& serial = card.trial.telemetry.health.serial;
  entry.remarks.push_back(
      fmt::format("At {}{}. See {}", address_of(card.trial), serial.empty() ? "" : ", serial " + serial, card.folder));
  if (const std::string action = card.action(); !action.empty() && !includes(told, action))
    entry.remarks.push_back(told.emplace_back(action));
  return entry;
}

// In order, so that the stragglers stand at one end.
Blocks model_charts(const Fleet& fleet) {
  std::map<std::string, CardList> models;
  for (const FleetCard& card : fleet.cards) models[card.trial.info.name].push_back(&card);
  Blocks charts;
  for (const auto& [name, cards] : models) {
    for (const auto& [what, unit, figure] : {std::tuple{": read rate", "GB/s", &FleetCard::typical_gbps},
                                             {": highest temperature", "°C", &FleetCard::peak_celsius}}) {
      std::vector<double> values;
      for (const FleetCard* card : cards) {
        if (const auto value = (card->*figure)()) values.push_back(*value);
      }
      if (values.size() <= 2) continue;
      std::ranges::sort(values);
      Chart chart{.title = name + what,
                  .x_label = "Cards, in rising order",
                  .y_label = unit,
                  .series = {Series{}},
                  .x_end = static_cast<double>(values.size()),
                  .y_from_zero = false};
      for (size_t rank = 0; rank < values.size(); ++rank) {
        chart.series[0].points.push_back({static_cast<double>(rank), values[rank]});
        chart.series[0].points.push_back({static_cast<double>(rank + 1), values[rank]});
      }
      charts.emplace_back(std::move(chart));
    }
  }
  return charts;
}

Blocks fleet_details(const Fleet& fleet) {
  Table cards{"The cards that need attention", {"Card", "Model", "Address, UUID and serial number"}};
  for (const FleetCard& card : fleet.cards) {
    const bool has_room = card.verdict == Verdict::fail || cards.rows.size() < kUsuallyShown;
    if (mark_of_card(card) != kPassedCard && has_room)
      cards.rows.push_back({name_of_card(card), card.trial.info.name, describe_identity(card)});
  }
  Blocks blocks{cards};
  extend(blocks, model_charts(fleet));
  return blocks;
}

}  // namespace

std::string describe_identity(const FleetCard& card) {
  const std::string& serial = card.trial.telemetry.health.serial;
  std::vector<std::string> parts{card.trial.info.pci, card.trial.info.uuid, serial.empty() ? "" : "serial " + serial};
  std::erase(parts, "");
  return joined(parts, " ");
}

std::vector<std::string> describe_missing(const Fleet& fleet) { return transformed(fleet.missing, &NodeProblem::text); }

Document report_on(const Fleet& fleet) {
  Document document{
      fleet.verdict, upper_case(name_of(fleet.verdict)), fleet_headline(fleet), {AdviceBlock{{fleet_advice(fleet)}}}};
  add_grid(fleet, document);
  Blocks& blocks = document.blocks;
  add_list("Missing", as_sentences(describe_missing(fleet)), kUsuallyShown, blocks);
  const bool has_models = has_several_models(fleet);
  std::vector<std::string> told;
  for (const auto& [mark, heading] : {std::pair{kFailedCard, "Pull"},
                                      {kIncompleteCard, "Test again"},
                                      {kDegradedCard, "Watch"},
                                      {kOddCard, "Unlike the others"}}) {
    const CardList cards = cards_marked(fleet, mark);
    add_list(heading, transformed(cards, [&](const FleetCard* card) { return entry_of(*card, has_models, told); }),
             mark == kFailedCard ? cards.size() : kUsuallyShown, blocks);
  }
  const auto damage = transformed(fleet.damaged, [](const DamagedRun& run) { return run.folder + ": " + run.reason; });
  add_list("Damaged runs", as_sentences(damage), kUsuallyShown, blocks);
  add_list("Notes", as_sentences(fleet.notes), kUsuallyShown, blocks);
  document.details.push_back({"Details", fleet_details(fleet)});
  return document;
}

}  // namespace vramwalk
