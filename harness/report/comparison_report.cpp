#include "report/comparison_report.h"

#include <set>

#include "base/statistics.h"
#include "base/text.h"
#include "compare/finding_growth.h"

#include "report/layout.h"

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

}  // namespace

std::vector<std::pair<std::string, std::vector<std::string>>> fleet_sections(const Comparison& comparison) {
  if (comparison.nodes.empty()) return {};
  std::vector<std::pair<std::string, std::vector<std::string>>> sections{
      {"Worse, or still failing", describe_nodes(comparison, Verdict::fail)},
      {"Not fully compared", describe_nodes(comparison, Verdict::incomplete)},
      {"Set-up", tally_set_up_changes(comparison)},
      {"Median change of each rate", tally_rates(comparison)}};
  std::erase_if(sections, [](const auto& section) { return section.second.empty(); });
  for (auto& [heading, lines] : sections) {
    if (lines.size() <= kMostLines) continue;
    lines[kMostLines] = fmt::format("And {} more, with --json.", lines.size() - kMostLines);
    lines.resize(kMostLines + 1);
  }
  return sections;
}

std::vector<TrialComparison> trials_to_show(const Comparison& comparison) {
  if (comparison.nodes.empty()) return comparison.trials;
  std::vector<TrialComparison> shown;
  for (const TrialComparison& trial : comparison.trials) {
    if (trial.has_regressed() && shown.size() < kMostTrials) shown.push_back(trial);
  }
  return shown;
}

std::vector<std::vector<std::string>> rate_rows(const TrialComparison& trial) {
  std::vector<std::vector<std::string>> rows{{"Rate", "Base", "New", "Change", "Noise", ""}};
  for (const RateChange& each : trial.rates) {
    const std::string judgement =
        each.judgement == Judgement::loss ? "LOSS" : replaced(name_of(each.judgement), "-", " ");
    const auto formatted = [&](double value) { return Measurement{"", value, {}, each.unit}.formatted_value(); };
    rows.push_back({printable(each.title), formatted(each.before), formatted(each.after),
                    fmt::format("{:+.1f}%", 100 * each.change),
                    each.noise ? fmt::format("{:.1f}%", 100 * *each.noise) : "unknown",
                    each.judgement == Judgement::same ? "" : judgement});
  }
  return rows;
}

std::vector<std::string> describe_changes(const TrialComparison& trial) {
  std::vector<std::string> lines;
  if (trial.repair) lines.push_back(fmt::format("It {}.", describe_repair(*trial.repair)));
  extend(lines, transformed(trial.set_up, describe_change));
  for (const Finding& finding : trial.new_findings) lines.push_back("New finding. " + describe_finding(finding));
  for (const std::string& finding : trial.grown_findings) lines.push_back("Worse finding. " + finding);
  for (const Finding& finding : trial.vanished_findings)
    lines.push_back("Vanished finding. " + describe_finding(finding));
  return lines;
}

std::string comparison_text(const Comparison& comparison, const Palette& palette) {
  std::string text = fmt::format(
      "{}: {}\n",
      comparison.only_still_fails ? palette.as(Verdict::fail, "STILL FAILS") : palette.badge(comparison.verdict),
      printable(comparison.summary));
  for (const auto& [heading, lines] : fleet_sections(comparison)) {
    text += "\n" + palette.bold(heading) + "\n";
    for (const std::string& line : lines) text += paragraph(printable(line), 2, 2);
  }
  for (const TrialComparison& trial : trials_to_show(comparison)) {
    text += fmt::format("\n{}  {}\n", palette.bold(printable(trial.title())), printable(trial.name));
    for (const std::string& line : describe_changes(trial)) text += paragraph(printable(line), 2, 2);
    if (!trial.rates.empty()) text += table(rate_rows(trial));
  }
  for (const std::string& note : comparison.notes) text += "\n" + paragraph("Note: " + printable(note) + ".", 0, 2);
  return text;
}

}  // namespace vramwalk
