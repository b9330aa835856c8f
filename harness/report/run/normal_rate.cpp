#include "report/run/normal_rate.h"

#include <cmath>

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "judge/slowness.h"

namespace vramwalk {
namespace {

using Cards = std::vector<const TrialResult*>;

// The least that published measurements of sound cards reach.
constexpr double kNormalShareOfPeak = 0.6;
// Sound cards of one model differ by less.
constexpr double kNormalSpread = 0.05;

double gbps_of_card(const TrialResult* card) { return usual_gbps_of(*card).value_or(0); }

// Why a sound card may have been slow in this run. Empty where there is no such reason.
std::string excuse_of(const TrialResult& card) {
  if (card.is_shared()) return "another program was using it";
  if (has_capped_memory_clock(card)) return "a power cap held its memory clock down";
  if (4 * card.memory.tested_bytes < card.info.memory_bytes) return "too little of it was tested to judge that";
  return card.plan.suite_name == "check" ? "a health check is too short to judge that" : "";
}

std::string against_peak(double gbps, const TrialResult& card, const char* whose) {
  if (!(card.info.peak_gbps > 0.0)) return fmt::format(", and {} peak is not known", whose);
  const double peak = card.info.peak_gbps.value_or(1);
  return fmt::format(", {:.0f}% of {} peak of {}", 100 * gbps / peak, whose, format_gbps(peak));
}

// Its text is only what follows the figures.
RateRemark judge_share(double gbps, const TrialResult& card) {
  if (!(card.info.peak_gbps > 0.0)) return {"Speed", ""};
  if (gbps >= kNormalShareOfPeak * card.info.peak_gbps.value_or(0)) return {"Normal speed", ""};
  if (const std::string excuse = excuse_of(card); !excuse.empty())
    return {"Speed", " That is low, but " + excuse + "."};
  return {"Low speed", fmt::format(" Most sound cards reach {:.0f}% or more.", 100 * kNormalShareOfPeak), true};
}

RateRemark judge_model(Cards cards, bool names_model) {
  std::ranges::sort(cards, {}, gbps_of_card);
  const TrialResult& slowest = *cards.front();
  const std::string& model = slowest.info.name;
  const double usual = cards.size() == 2 ? gbps_of_card(cards.back()) : median(transformed(cards, gbps_of_card));
  RateRemark remark = judge_share(usual, slowest);
  if (cards.size() == 1) {
    remark.text = fmt::format("{} reads at {}{}.{}", names_model ? model : "it", format_gbps(usual),
                              against_peak(usual, slowest, "its"), remark.text);
    return remark;
  }
  const double behind = 1 - (gbps_of_card(&slowest) / usual);
  std::string spread = fmt::format("none is over {:.0f}% behind", std::max(1.0, std::ceil(100 * behind)));
  if (behind > kNormalSpread) {
    const std::string excuse = excuse_of(slowest);
    spread =
        fmt::format("{} is {:.0f}% behind{}", slowest.info.id(), 100 * behind, excuse.empty() ? "" : ", but " + excuse);
    remark.label = "Uneven speed";
    remark.is_low = remark.is_low || excuse.empty();
  }
  remark.text = fmt::format("{} read at {}{}; {}.{}", names_model ? "the cards of " + model : "they",
                            format_gbps(usual), against_peak(usual, slowest, "their"), spread, remark.text);
  return remark;
}

}  // namespace

std::optional<double> usual_gbps_of(const TrialResult& trial) {
  if (trial.memory.typical_gbps) return trial.memory.typical_gbps;
  const auto read = std::ranges::find(trial.measurements, "read", &Measurement::name);
  if (read != trial.measurements.end()) return read->value;
  // Where the clock was moved, there is no one rate.
  const std::vector<ClockStep>& steps = trial.telemetry.clocks.steps;
  return steps.size() == 1 ? steps.front().gbps : std::nullopt;
}

std::vector<RateRemark> judge_rates(const std::vector<const TrialResult*>& passed) {
  std::map<std::string, Cards> models;
  for (const TrialResult* card : passed) {
    if (gbps_of_card(card) > 0) models[card->info.name].push_back(card);
  }
  return transformed(models,
                     [&](const auto& model) { return judge_model(model.second, model.second.size() < passed.size()); });
}

}  // namespace vramwalk
