#include "fleet/fleet_outliers.h"

#include "base/statistics.h"
#include "base/text.h"
#include "model/link.h"

namespace vramwalk {
namespace {

using Model = std::vector<FleetCard*>;

// Beyond both the model's own scatter and what matters. `sign` is the bad direction.
template <class Figure, class Format>
void mark_outliers(const Model& model, Figure figure, double sign, double least_share, double least_amount,
                   Format format, const std::string& lead, const char* others = "for its model") {
  constexpr size_t kLeastCards = 3;
  std::vector<double> values;
  for (const FleetCard* card : model) {
    if (const auto value = std::invoke(figure, *card)) values.push_back(*value);
  }
  if (values.size() < kLeastCards) return;
  const double usual = median(values);
  const double bound = std::max({4 * robust_deviation(values), least_share * usual, least_amount});
  for (FleetCard* card : model) {
    const auto value = std::invoke(figure, *card);
    if (value && sign * (*value - usual) > bound)
      card->outliers.push_back(fmt::format("{}{}, against {} {}", lead, format(*value), format(usual), others));
  }
}

// Some slots of a node get the air that others have warmed, so a card is held against the same slot of other nodes.
void mark_hot_cards(const Model& model) {
  std::map<std::pair<std::string, std::string>, Model> slots;
  for (FleetCard* card : model) slots[{card->trial.info.pci, card->trial.plan.suite_name}].push_back(card);
  for (const auto& [slot, cards] : slots)
    mark_outliers(cards, &FleetCard::peak_celsius, 1, 0, 8, format_celsius, "reached ",
                  "in the same slot of other nodes");
}

// The rate of each type of arithmetic, and of the link to the host. Clocks differ from chip to chip.
void mark_slow_chips_and_links(const Model& model) {
  std::map<std::string, Measurement> kinds;
  for (const FleetCard* card : model) {
    for (const Measurement& each : card->trial.measurements) {
      const bool is_of_host_link = is_of_link(each) && each.labels.at(kPeerLabel) == kHostPeer;
      if (each.unit.ends_with("OP/s") || is_of_host_link) kinds.try_emplace(each.title(), each);
    }
  }
  for (const auto& [title, kind] : kinds) {
    const auto value_of = [&wanted = title](const FleetCard& card) {
      const auto own = std::ranges::find(card.trial.measurements, wanted, &Measurement::title);
      return own == card.trial.measurements.end() ? std::nullopt : std::optional(own->value);
    };
    const auto format = [&like = kind](double value) {
      return Measurement{"", value, {}, like.unit}.formatted_value();
    };
    mark_outliers(model, value_of, -1, is_of_link(kind) ? 0.25 : 0.1, 0, format, kind.name + " at ");
  }
}

// With `marks_ties`, an even split marks both halves.
void mark_minority(const Model& model, std::map<std::string, std::string> (*facts_of)(const TrialResult&),
                   bool marks_ties) {
  std::map<std::string, std::map<std::string, u64>> counts;
  for (const FleetCard* card : model) {
    for (const auto& [what, value] : facts_of(card->trial)) ++counts[what][value];
  }
  for (FleetCard* card : model) {
    for (const auto& [what, own] : facts_of(card->trial)) {
      const std::map<std::string, u64>& values = counts.at(what);
      const auto count_if_other = [&mine = own](const auto& each) { return each.first == mine ? 0 : each.second; };
      const auto& [usual, most] = *std::ranges::max_element(values, {}, count_if_other);
      if (usual != own && (most > values.at(own) || (marks_ties && most == values.at(own))))
        card->outliers.push_back(fmt::format("{} {}, where {} of its model have {}", what, own, most, usual));
    }
  }
}

// AMD's cards count only since the driver was loaded.
void mark_error_history(const Model& model) {
  for (const auto& [counter, noun, fallback] :
       {std::tuple{counters::kLifetimeUncorrected, "uncorrectable ECC errors: ", counters::kUncorrected},
        {counters::kLifetimeCorrected, "corrected ECC errors: ", counters::kCorrected},
        {counters::kRetired, "retired rows or pages: ", counters::kRetired}}) {
    const auto count_of = [first = counter, second = fallback](const FleetCard& card) -> std::optional<double> {
      const Counters& counts = card.trial.telemetry.health.counters;
      return count_in(counts, counts.contains(first) ? first : second);
    };
    mark_outliers(model, count_of, 1, 0, 0.5, [](double count) { return fmt::format("{:.15g}", count); }, noun);
  }
}

// Every card under load meets its power cap.
void mark_slowdowns(const Model& model) {
  std::map<std::string, u64> counts;
  for (const FleetCard* card : model) {
    for (const std::string& reason : card->trial.telemetry.peak.throttle) ++counts[reason];
  }
  for (FleetCard* card : model) {
    for (const std::string& reason : card->trial.telemetry.peak.throttle) {
      if (reason == kPowerCap || 2 * counts[reason] >= model.size()) continue;
      card->outliers.push_back(
          fmt::format("held back by {}, where {} of its model were not", reason, model.size() - counts[reason]));
    }
  }
}

}  // namespace

void find_outliers(FleetCards& cards, bool is_strict) {
  std::map<std::string, Model> models;
  for (FleetCard& card : cards) models[card.trial.info.name].push_back(&card);
  for (const auto& [name, model] : models) {
    // The march of a health check is slower than the reads of a speed map.
    for (const bool is_check : {false, true}) {
      mark_outliers(
          filtered(model, [&](const FleetCard* card) { return (card->trial.plan.suite_name == "check") == is_check; }),
          &FleetCard::typical_gbps, -1, is_check ? 0.1 : 0.05, 0, format_gbps, "reads at ");
    }
    mark_hot_cards(model);
    mark_slow_chips_and_links(model);
    mark_minority(model, set_up_of, is_strict);
    mark_minority(model, settings_of, true);
    mark_error_history(model);
    mark_slowdowns(model);
  }
}

}  // namespace vramwalk
