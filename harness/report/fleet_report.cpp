#include "report/fleet_report.h"

#include <fmt/core.h>

#include "core/text.h"
#include "report/json_values.h"
#include "report/layout.h"

namespace vramwalk {
namespace {

using namespace json;

// Nobody would read on.
constexpr size_t kUsuallyShown = 50;

std::string section(const std::string& heading, const std::vector<std::string>& entries, const Palette& palette,
                    size_t shown = kUsuallyShown) {
  if (entries.empty()) return "";
  std::string text = "\n" + palette.bold(heading) + "\n";
  for (size_t i = 0; i < std::min(entries.size(), shown); ++i) text += entries[i];
  return entries.size() > shown ? text + fmt::format("  And {} more, with --json.\n", entries.size() - shown) : text;
}

std::string card_lines(const FleetCard& card, const std::vector<std::string>& details) {
  std::string text = printable(fmt::format("  {} {}  {} {} {}", card.host, card.trial.id, card.trial.name,
                                           card.trial.pci, card.trial.uuid)) +
                     "\n";
  for (const std::string& detail : details) text += detail.empty() ? "" : paragraph(printable(detail), 4, 2);
  return text;
}

std::vector<std::string> as_lines(std::vector<std::string> texts) {
  for (std::string& text : texts) text = paragraph(printable(text), 2, 2);
  return texts;
}

Json fleet_card_json(const FleetCard& card) {
  const StoredTrial& trial = card.trial;
  return {{"host", card.host},
          {"id", trial.id},
          {"name", trial.name},
          {"pci", or_null(trial.pci)},
          {"uuid", or_null(trial.uuid)},
          {"verdict", name_of(trial.verdict)},
          {"summary", trial.summary},
          {"action", or_null(trial.action)},
          {"typical_gbps", or_null(trial.typical_gbps)},
          {"peak_celsius", or_null(trial.peak_celsius)},
          {"oddities", card.oddities},
          {"folder", card.folder}};
}

}  // namespace

std::string fleet_text(const Fleet& fleet, const Palette& palette) {
  std::string text = fmt::format("{}: {}\n", palette.badge(fleet.verdict), printable(fleet.summary));
  text += section("Missing", as_lines(fleet.missing), palette);
  for (const auto& [verdict, heading] : kFleetLists) {
    std::vector<std::string> entries;
    for (const FleetCard& card : fleet.cards) {
      if (card.trial.verdict == verdict)
        entries.push_back(card_lines(card, {card.trial.summary + ".", card.trial.action, "See " + card.folder}));
    }
    text += section(heading, entries, palette, verdict == Verdict::fail ? entries.size() : kUsuallyShown);
  }
  std::vector<std::string> odd;
  for (const FleetCard& card : fleet.cards) {
    if (!card.oddities.empty()) odd.push_back(card_lines(card, card.oddities));
  }
  std::vector<std::string> damaged;
  for (const auto& [folder, why] : fleet.damaged) damaged.push_back(fmt::format("{}: {}", folder, why));
  return text + section("Unlike the others", odd, palette) + section("Damaged runs", as_lines(damaged), palette) +
         section("Notes", as_lines(fleet.notes), palette);
}

std::string fleet_json(const Fleet& fleet) {
  Json counts;
  for (const Verdict verdict : {Verdict::pass, Verdict::fail, Verdict::incomplete, Verdict::degraded})
    counts[name_of(verdict)] = fleet.count(verdict);
  const auto damaged_json = [](const auto& run) { return Json{{"folder", run.first}, {"reason", run.second}}; };
  return document({{"format", kFormatVersion},
                   {"verdict", name_of(fleet.verdict)},
                   {"summary", fleet.summary},
                   {"counts", counts},
                   {"nodes", fleet.nodes},
                   {"missing", fleet.missing},
                   {"damaged", array_of(fleet.damaged, damaged_json)},
                   {"notes", fleet.notes},
                   {"cards", array_of(fleet.cards, fleet_card_json)}});
}

}  // namespace vramwalk
