// The pages of a comparison and of a fleet.
#include <cmath>

#include "base/text.h"
#include "report/comparison_report.h"
#include "report/fleet_report.h"
#include "report/formats.h"
#include "report/html/chart.h"
#include "report/html/parts.h"
#include "report/layout.h"

namespace vramwalk {
namespace {

using namespace html;

// To the left for a loss; the grey stretch is the noise.
std::string change_bar(const RateChange& rate) {
  const auto length = [](double share) { return std::min(105.0, 400 * std::abs(share)); };
  const double noise = length(rate.noise.value_or(0));
  return fmt::format(
      R"(<svg viewBox="0 0 220 16" role="img" aria-label="Change"><rect x="{:.1f}" width="{:.1f}" height="16" fill="#dfe3e8"/>)"
      R"(<rect x="{:.1f}" y="4" width="{:.1f}" height="8" fill="{}"/><path d="M110 0v16" stroke="#58616b"/></svg>)",
      110 - noise, 2 * noise, rate.change < 0 ? 110 - length(rate.change) : 110, length(rate.change),
      rate.judgement == Judgement::loss ? "#c1272d" : "#1f5fa8");
}

std::string card_table(const Fleet& fleet, const char* heading,
                       const std::function<std::string(const FleetCard&)>& remark_on) {
  Rows rows{{"Node", "Device", "Card", "Verdict", "Why"}};
  for (const FleetCard& card : fleet.cards) {
    const std::string remark = remark_on(card);
    if (remark.empty()) continue;
    rows.push_back({escaped(card.host), escaped(card.trial.info.id()),
                    escaped(card.trial.info.name) + "<br/>" + element("span", describe_identity(card), "faint"),
                    badge(card.verdict), escaped(remark)});
  }
  return rows.size() == 1 ? "" : element("h2", heading) + table_of_markup(rows);
}

// In order, so that the stragglers stand at one end.
std::string model_charts(const Fleet& fleet) {
  std::map<std::string, std::vector<const FleetCard*>> models;
  for (const FleetCard& card : fleet.cards) models[card.trial.info.name].push_back(&card);
  std::string figures;
  for (const auto& [name, cards] : models) {
    for (const auto& [what, unit, figure] : {std::tuple{": read rate", "GB/s", &FleetCard::typical_gbps},
                                             {": highest temperature", "°C", &FleetCard::peak_celsius}}) {
      std::vector<double> values;
      for (const FleetCard* card : cards) {
        if (const auto value = (card->*figure)()) values.push_back(*value);
      }
      std::ranges::sort(values);
      Chart chart{name + what, "Cards, in rising order", unit, {Series{}}};
      for (size_t rank = 0; rank < values.size() && values.size() > 2; ++rank) {
        chart.series[0].points.push_back({static_cast<double>(rank), values[rank]});
        chart.series[0].points.push_back({static_cast<double>(rank + 1), values[rank]});
      }
      figures += draw(chart);
    }
  }
  return figures.empty() ? "" : "<h2>Each model</h2>\n<div class=\"charts\">" + figures + "</div>\n";
}

}  // namespace

std::string comparison_html(const Comparison& comparison) {
  std::string body = bullets(comparison.notes);
  for (const auto& [heading, lines] : fleet_sections(comparison)) body += element("h2", heading) + bullets(lines);
  for (const TrialComparison& trial : trials_to_show(comparison)) {
    Rows rows = rate_rows(trial);
    for (size_t i = 0; i < rows.size(); ++i) {
      std::ranges::transform(rows[i], rows[i].begin(), escaped);
      rows[i].insert(rows[i].end() - 1, i == 0 ? "" : change_bar(trial.rates[i - 1]));
    }
    body += element("h2", trial.title() + ": " + trial.name) + bullets(describe_changes(trial)) + table_of_markup(rows);
  }
  return page(comparison.verdict, comparison.summary,
              fmt::format("vramwalk compare · base {} · new {}", comparison.base, comparison.next), body);
}

std::string fleet_html(const Fleet& fleet) {
  const auto section = [](const char* heading, const std::vector<std::string>& items) {
    return items.empty() ? "" : element("h2", heading) + bullets(items);
  };
  std::string body = section("Missing", describe_missing(fleet));
  for (const auto& [verdict, heading] : kFleetLists) {
    body += card_table(fleet, heading, [wanted = verdict](const FleetCard& card) {
      return card.verdict == wanted ? card.summary + ". " + card.action() : "";
    });
  }
  body += card_table(fleet, "Unlike the others", [](const FleetCard& card) {
    return joined(card.outliers, "; ") +
           (card.verdict == Verdict::pass && !card.outliers.empty() ? ". " + card.action() : "");
  });
  body += section("Damaged runs", describe_damage(fleet)) + section("Notes", fleet.notes) + model_charts(fleet);
  return page(fleet.verdict, fleet.summary, "vramwalk fleet · " + counted(fleet.cards.size(), "card"), body);
}

}  // namespace vramwalk
