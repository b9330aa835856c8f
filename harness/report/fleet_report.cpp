#include "report/fleet_report.h"

#include "base/text.h"
#include "report/layout.h"

namespace vramwalk {
namespace {

// The most entries in a list, unless it is of failed cards. The JSON has the rest.
constexpr size_t kUsuallyShown = 50;

std::string section(const std::string& heading, const std::vector<std::string>& entries, const Palette& palette,
                    size_t shown = kUsuallyShown) {
  if (entries.empty()) return "";
  std::string text = "\n" + palette.bold(heading) + "\n";
  for (size_t i = 0; i < std::min(entries.size(), shown); ++i) text += entries[i];
  return entries.size() > shown ? text + fmt::format("  And {} more, with --json.\n", entries.size() - shown) : text;
}

std::string card_lines(const FleetCard& card, const std::vector<std::string>& details) {
  std::string text = printable(fmt::format("  {} {}  {} {}", card.host, card.trial.info.id(), card.trial.info.name,
                                           describe_identity(card))) +
                     "\n";
  for (const std::string& detail : details) text += detail.empty() ? "" : paragraph(printable(detail), 4, 2);
  return text;
}

std::vector<std::string> as_lines(const std::vector<std::string>& texts) {
  return transformed(texts, [](const std::string& text) { return paragraph(printable(text), 2, 2); });
}

}  // namespace

std::string describe_identity(const FleetCard& card) {
  const std::string& serial = card.trial.telemetry.health.serial;
  std::vector<std::string> parts{card.trial.info.pci, card.trial.info.uuid, serial.empty() ? "" : "serial " + serial};
  std::erase(parts, "");
  return joined(parts, " ");
}

std::vector<std::string> describe_missing(const Fleet& fleet) { return transformed(fleet.missing, &NodeProblem::text); }

std::vector<std::string> describe_damage(const Fleet& fleet) {
  return transformed(fleet.damaged, [](const DamagedRun& run) { return run.folder + ": " + run.reason; });
}

std::string fleet_text(const Fleet& fleet, const Palette& palette) {
  std::string text = fmt::format("{}: {}\n", palette.badge(fleet.verdict), printable(fleet.summary));
  text += section("Missing", as_lines(describe_missing(fleet)), palette);
  for (const auto& [verdict, heading] : kFleetLists) {
    std::vector<std::string> entries;
    for (const FleetCard& card : fleet.cards) {
      if (card.verdict == verdict)
        entries.push_back(card_lines(card, {card.summary + ".", card.action(), "See " + card.folder}));
    }
    text += section(heading, entries, palette, verdict == Verdict::fail ? entries.size() : kUsuallyShown);
  }
  std::vector<std::string> odd;
  for (const FleetCard& card : fleet.cards) {
    std::vector<std::string> details = card.outliers;
    if (card.verdict == Verdict::pass) details.push_back(card.action());
    if (!card.outliers.empty()) odd.push_back(card_lines(card, details));
  }
  return text + section("Unlike the others", odd, palette) +
         section("Damaged runs", as_lines(describe_damage(fleet)), palette) +
         section("Notes", as_lines(fleet.notes), palette);
}

}  // namespace vramwalk
