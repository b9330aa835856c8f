#include "judge/like_cards.h"

#include <fmt/core.h>

#include "base/statistics.h"
#include "base/units.h"
#include "judge/clocks.h"
#include "judge/links.h"
#include "judge/rerun.h"
#include "model/link.h"

namespace vramwalk {
namespace {

using LikeCards = std::vector<TrialResult*>;

// Cards of one name can differ in their bus and their multiprocessors, and ECC slows GDDR down. Boards for desktops,
// which have no serial number, also come with several memory clocks.
auto model_of(const TrialResult& trial) {
  const DeviceInfo& info = trial.info;
  const u64 memory_khz = trial.telemetry.health.serial.empty() ? info.memory_khz : 0;
  return std::tuple(info.name, info.backend, info.compute_units, memory_khz, info.bus_bits, trial.telemetry.ecc_enabled,
                    trial.plan.suite_name, describe_environment(trial.plan.job.environment));
}

// Its command runs a sound card beside this one.
void report(TrialResult& card, const TrialResult& sound, Finding finding) {
  finding.rerun = rerun_command(card, finding, {&sound});
  card.findings.push_back(std::move(finding));
}

// A rate of one card, and the share of the others' below which it is far slower.
struct Rate {
  TrialResult* card = nullptr;
  Measurement measured;
  double least_share = 0;
};

// Healthy cards differ by a few percent in bandwidth. Their clocks, and so their arithmetic, follow heat and power, and
// a march is timed while the clocks still rise.
std::vector<Rate> rates_of(TrialResult& card) {
  constexpr double kLeastBandwidth = 0.9;
  constexpr double kLeastOfMarch = 2.0 / 3;
  constexpr double kLeastArithmetic = 0.7;
  std::vector<Rate> rates;
  if (card.is_shared() || has_overclocked_memory(card) || has_overclocked_core(card) || card.verdict == Verdict::fail ||
      includes(card.findings, Verdict::fail, &Finding::verdict))
    return rates;
  // Over little memory, the cost of a launch is much of a rate.
  if (card.memory.typical_gbps && 4 * card.memory.tested_bytes >= card.info.memory_bytes)
    rates.push_back({&card,
                     {"memory", *card.memory.typical_gbps},
                     card.plan.suite_name == "check" ? kLeastOfMarch : kLeastBandwidth});
  for (const Measurement& each : card.measurements) {
    if (each.unit.ends_with("OP/s")) rates.push_back({&card, each, kLeastArithmetic});
  }
  return rates;
}

void compare_rates(const LikeCards& alike) {
  constexpr size_t kEnoughForSpread = 5;
  // Arithmetic follows the power limit, which an administrator may have lowered on purpose.
  std::map<std::pair<std::string, std::optional<double>>, std::vector<Rate>> by_name;
  for (TrialResult* card : alike) {
    for (const Rate& rate : rates_of(*card)) {
      const auto watts = rate.measured.unit == kGbps ? std::nullopt : card->telemetry.health.power_limit_watts;
      by_name[{rate.measured.name, watts}].push_back(rate);
    }
  }
  // One finding is enough for a card, so the bandwidth comes first.
  std::vector<std::vector<Rate>> kinds = transformed(by_name, [](const auto& each) { return each.second; });
  std::ranges::stable_partition(kinds,
                                [](const std::vector<Rate>& rates) { return rates.front().measured.unit == kGbps; });
  for (std::vector<Rate>& rates : kinds) {
    const auto value_of = [](const Rate& rate) { return rate.measured.value; };
    std::ranges::sort(rates, {}, value_of);
    // One bad supply or node can slow half of the cards, so the usual rate and its spread come from the faster ones.
    const Rate& usual = rates[rates.size() * 3 / 4];
    const auto alike_values = filtered(transformed(rates, value_of),
                                       [&](double value) { return value >= usual.least_share * usual.measured.value; });
    const double spread = alike_values.size() < kEnoughForSpread ? 0 : robust_deviation(alike_values);
    for (const auto& [card, own, least_share] : rates) {
      const double noise = usual.measured.value * std::hypot(own.noise.value_or(0), usual.measured.noise.value_or(0));
      const double gap = std::max((1 - least_share) * usual.measured.value, 4 * std::max(spread, noise));
      if (usual.measured.value - own.value <= gap || card->has(FindingKind::slow_card) ||
          card->has(FindingKind::low_rate))
        continue;
      report(*card, *usual.card,
             {.kind = FindingKind::slow_card,
              .message = fmt::format("{} at {}, against {} for its model",
                                     own.unit == kGbps ? "its memory runs" : "it computes " + own.name,
                                     own.formatted_value(), usual.measured.formatted_value())});
    }
  }
}

// Only where its slot is not known to be the reason. A desktop's second slot often has 8 lanes.
void compare_lanes(const LikeCards& alike) {
  const TrialResult& widest = *std::ranges::max(alike, {}, [](const TrialResult* card) { return lanes_of(*card); });
  for (TrialResult* card : alike) {
    const Health& health = card->telemetry.health;
    const auto lanes = lanes_of(*card);
    if (!lanes || lanes >= lanes_of(widest) || !is_link_awake(*card) || card->has(FindingKind::link_downgraded) ||
        lanes >= (health.slot_link_width ? health.slot_link_width : health.full_link_width) ||
        (!health.slot_link_width && may_be_wired_narrower(*card, *lanes)))
      continue;
    report(*card, widest,
           {.kind = FindingKind::link_downgraded,
            .subject = {Component::link, {}, "", kHostPeer},
            .message =
                fmt::format("its PCIe link is x{}, against x{} for its model", *lanes, lanes_of(widest).value_or(0))});
  }
}

// A card with none at all may lack a bridge, unless the others are joined by a switch, or by a mesh from which it is
// missing. MIG turns the links off.
void compare_nvlinks(const LikeCards& alike) {
  const auto links_of = [](const TrialResult* card) { return card->telemetry.health.nvlinks.value_or(Nvlinks{}); };
  const TrialResult* const best =
      std::ranges::max(alike, {}, [&](const TrialResult* card) { return count_of(links_of(card)); });
  const Nvlinks usual = links_of(best);
  for (TrialResult* card : alike) {
    const u64 count = count_of(links_of(card));
    const bool may_lack_bridge =
        count == 0 && !usual.contains(kSwitch) && (usual.size() == 1 || !best->telemetry.health.has_inactive_nvlinks);
    if (!card->telemetry.health.nvlinks || count >= count_of(usual) || may_lack_bridge ||
        card->info.is_mig_instance() || card->has(FindingKind::link_down))
      continue;
    report(*card, *best,
           {.kind = FindingKind::link_down,
            .message =
                fmt::format("it has {}, against {} for its model", counted(count, "active NVLink"), count_of(usual))});
  }
}

}  // namespace

void compare_like_cards(const std::vector<TrialResult*>& trials) {
  std::map<decltype(model_of(TrialResult{})), LikeCards> models;
  for (TrialResult* trial : trials) {
    if (trial->info.kind == MemoryKind::discrete) models[model_of(*trial)].push_back(trial);
  }
  for (const auto& [model, alike] : models) {
    compare_rates(alike);
    compare_lanes(alike);
    compare_nvlinks(alike);
  }
}

}  // namespace vramwalk
