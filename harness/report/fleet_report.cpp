#include "report/fleet_report.h"

#include "base/text.h"
#include "report/json_values.h"
#include "report/layout.h"

namespace vramwalk {
namespace {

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
  std::string text = printable(fmt::format("  {} {}  {} {}", card.host, card.trial.info.id(), card.trial.info.name,
                                           describe_identity(card))) +
                     "\n";
  for (const std::string& detail : details) text += detail.empty() ? "" : paragraph(printable(detail), 4, 2);
  return text;
}

std::vector<std::string> as_lines(const std::vector<std::string>& texts) {
  return transformed(texts, [](const std::string& text) { return paragraph(printable(text), 2, 2); });
}

Json fleet_card_json(const FleetCard& card) {
  const TrialResult& trial = card.trial;
  return {{"host", card.host},
          {"id", trial.info.id()},
          {"name", trial.info.name},
          {"pci", or_null(trial.info.pci)},
          {"uuid", or_null(trial.info.uuid)},
          {"serial", or_null(trial.telemetry.health.serial)},
          {"verdict", name_of(trial.verdict)},
          {"summary", trial.summary},
          {"action", or_null(card.action())},
          {"typical_gbps", or_null(card.typical_gbps(), 100)},
          {"peak_celsius", or_null(card.peak_celsius(), 1e3)},
          {"oddities", card.outliers},
          {"folder", card.folder}};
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
      if (card.trial.verdict == verdict)
        entries.push_back(card_lines(card, {card.trial.summary + ".", card.action(), "See " + card.folder}));
    }
    text += section(heading, entries, palette, verdict == Verdict::fail ? entries.size() : kUsuallyShown);
  }
  std::vector<std::string> odd;
  for (const FleetCard& card : fleet.cards) {
    if (!card.outliers.empty()) odd.push_back(card_lines(card, card.outliers));
  }
  return text + section("Unlike the others", odd, palette) +
         section("Damaged runs", as_lines(describe_damage(fleet)), palette) +
         section("Notes", as_lines(fleet.notes), palette);
}

std::string fleet_json(const Fleet& fleet) {
  Json counts;
  for (const Verdict verdict : {Verdict::pass, Verdict::fail, Verdict::incomplete, Verdict::degraded})
    counts[name_of(verdict)] = fleet.count(verdict);
  const auto damaged_json = [](const auto& run) { return Json{{"folder", run.folder}, {"reason", run.reason}}; };
  return json_text({{"format", kFirstFormat},
                    {"verdict", name_of(fleet.verdict)},
                    {"summary", fleet.summary},
                    {"counts", counts},
                    {"nodes", fleet.nodes},
                    {"missing", describe_missing(fleet)},
                    {"missing_hosts", fleet.missing_hosts},
                    {"damaged", transformed(fleet.damaged, damaged_json)},
                    {"notes", fleet.notes},
                    {"cards", transformed(fleet.cards, fleet_card_json)}});
}

}  // namespace vramwalk
