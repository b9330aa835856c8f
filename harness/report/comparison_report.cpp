#include "report/comparison_report.h"

#include "analysis/finding_growth.h"
#include "base/text.h"
#include "report/json_values.h"
#include "report/layout.h"

namespace vramwalk {
namespace {

Json trial_comparison_json(const TrialComparison& trial) {
  const auto change_json = [](const SetUpChange& change) {
    return Json{{"what", change.what}, {"base", or_null(change.before)}, {"new", or_null(change.after)}};
  };
  const auto rate_json = [](const RateChange& each) {
    return Json{{"name", each.after.title()},          {"unit", each.after.unit},
                {"base", each.before.value},           {"new", each.after.value},
                {"change", rounded(each.change, 1e5)}, {"noise", or_null(each.noise, 1e5)},
                {"judgement", name_of(each.judgement)}};
  };
  const auto text_of = [](const Finding& finding) { return describe(finding); };
  return {{"id", trial.id},
          {"name", trial.name},
          {"repair", trial.repair ? Json(name_of(trial.repair->outcome)) : Json()},
          {"set_up", transformed(trial.set_up, change_json)},
          {"new_findings", transformed(trial.new_findings, text_of)},
          {"grown_findings", trial.grown_findings},
          {"vanished_findings", transformed(trial.vanished_findings, text_of)},
          {"rates", transformed(trial.rates, rate_json)}};
}

}  // namespace

std::vector<std::vector<std::string>> rate_rows(const TrialComparison& trial) {
  std::vector<std::vector<std::string>> rows{{"Rate", "Base", "New", "Change", "Noise", ""}};
  for (const RateChange& each : trial.rates) {
    const std::string judgement =
        each.judgement == Judgement::loss ? "LOSS" : replaced(name_of(each.judgement), "-", " ");
    rows.push_back({printable(each.after.title()), each.before.formatted_value(), each.after.formatted_value(),
                    fmt::format("{:+.1f}%", 100 * each.change),
                    each.noise ? fmt::format("{:.1f}%", 100 * *each.noise) : "unknown",
                    each.judgement == Judgement::same ? "" : judgement});
  }
  return rows;
}

std::vector<std::string> describe_changes(const TrialComparison& trial) {
  std::vector<std::string> lines;
  if (trial.repair) lines.push_back(fmt::format("It {}.", describe(*trial.repair)));
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : value; };
  for (const SetUpChange& change : trial.set_up)
    lines.push_back(fmt::format("Changed {}: from {} to {}", change.what, shown(change.before), shown(change.after)));
  for (const Finding& finding : trial.new_findings) lines.push_back("New finding. " + describe(finding));
  for (const std::string& finding : trial.grown_findings) lines.push_back("Worse finding. " + finding);
  for (const Finding& finding : trial.vanished_findings) lines.push_back("Vanished finding. " + describe(finding));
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
  return json_text({{"format", kFirstFormat},
                    {"verdict", name_of(comparison.verdict)},
                    {"summary", comparison.summary},
                    {"base", comparison.base},
                    {"new", comparison.next},
                    {"threshold", comparison.threshold},
                    {"notes", comparison.notes},
                    {"devices", transformed(comparison.trials, trial_comparison_json)}});
}

}  // namespace vramwalk
