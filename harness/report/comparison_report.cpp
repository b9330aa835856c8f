#include "report/comparison_report.h"

#include <fmt/core.h>

#include "core/text.h"
#include "report/json_values.h"
#include "report/layout.h"

namespace vramwalk {
namespace {

using namespace json;

std::string format_rate(const StoredRate& rate) {
  return rate.is_gbps ? format_gbps(rate.value) : fmt::format("{:.0f}/s", rate.value);
}

Json trial_comparison_json(const TrialComparison& trial) {
  const auto change_json = [](const SetUpChange& change) {
    return Json{{"what", change.what}, {"base", or_null(change.before)}, {"new", or_null(change.after)}};
  };
  const auto rate_json = [](const RateChange& each) {
    return Json{{"name", each.after.name},
                {"unit", each.after.is_gbps ? "GB/s" : "1/s"},
                {"base", each.before.value},
                {"new", each.after.value},
                {"change", rounded(each.change, 1e5)},
                {"noise", each.noise ? Json(rounded(*each.noise, 1e5)) : Json()},
                {"judgement", name_of(each.judgement)}};
  };
  const auto text_of = [](const StoredFinding& finding) { return finding.text; };
  return {{"id", trial.id},
          {"name", trial.name},
          {"set_up", array_of(trial.set_up, change_json)},
          {"new_findings", array_of(trial.new_findings, text_of)},
          {"grown_findings", trial.grown_findings},
          {"vanished_findings", array_of(trial.vanished_findings, text_of)},
          {"rates", array_of(trial.rates, rate_json)}};
}

}  // namespace

std::vector<std::vector<std::string>> rate_rows(const TrialComparison& trial) {
  std::vector<std::vector<std::string>> rows{{"Rate", "Base", "New", "Change", "Noise", ""}};
  for (const RateChange& each : trial.rates) {
    std::string judgement = each.judgement == Judgement::loss ? "LOSS" : name_of(each.judgement);
    std::ranges::replace(judgement, '-', ' ');
    rows.push_back({printable(each.after.name), format_rate(each.before), format_rate(each.after),
                    fmt::format("{:+.1f}%", 100 * each.change),
                    each.noise ? fmt::format("{:.1f}%", 100 * *each.noise) : "unknown",
                    each.judgement == Judgement::same ? "" : judgement});
  }
  return rows;
}

std::vector<std::string> describe_changes(const TrialComparison& trial) {
  std::vector<std::string> lines;
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : value; };
  for (const SetUpChange& change : trial.set_up)
    lines.push_back(fmt::format("Changed {}: from {} to {}", change.what, shown(change.before), shown(change.after)));
  for (const StoredFinding& finding : trial.new_findings) lines.push_back("New finding. " + finding.text);
  for (const std::string& finding : trial.grown_findings) lines.push_back("Worse finding. " + finding);
  for (const StoredFinding& finding : trial.vanished_findings) lines.push_back("Vanished finding. " + finding.text);
  return lines;
}

std::string comparison_text(const Comparison& comparison, const Palette& palette) {
  std::string text = fmt::format("{}: {}\n", palette.badge(comparison.verdict), printable(comparison.summary));
  for (const TrialComparison& trial : comparison.trials) {
    text += fmt::format("\n{}  {}\n", palette.bold(printable(trial.id)), printable(trial.name));
    for (const std::string& line : describe_changes(trial)) text += paragraph(printable(line), 2, 2);
    if (!trial.rates.empty()) text += table(rate_rows(trial));
  }
  for (const std::string& note : comparison.notes) text += "\n" + paragraph("Note: " + printable(note) + ".", 0, 2);
  return text;
}

std::string comparison_json(const Comparison& comparison) {
  return document({{"format", kFormatVersion},
                   {"verdict", name_of(comparison.verdict)},
                   {"summary", comparison.summary},
                   {"base", comparison.base},
                   {"new", comparison.next},
                   {"threshold", comparison.threshold},
                   {"notes", comparison.notes},
                   {"devices", array_of(comparison.trials, trial_comparison_json)}});
}

}  // namespace vramwalk
