#include "judge/clocks.h"

#include <span>

#include "base/text.h"
#include "judge/clock_setting.h"

namespace vramwalk {
namespace {

double mhz_of(const ClockStep& step) { return step.memory_mhz.value_or(0); }

// Whether the rate at `higher` has gained next to nothing of what its clock should give.
bool gains_little(const ClockStep& base, const ClockStep& higher) {
  constexpr double kLeastShare = 1.0 / 3;
  return (higher.gbps.value_or(0) / base.gbps.value_or(1)) - 1 < kLeastShare * ((mhz_of(higher) / mhz_of(base)) - 1);
}

std::optional<double> find_rate_limit(std::vector<ClockStep> steps) {
  // A smaller rise of the clock may be lost in the noise of the rate.
  constexpr double kLeastRise = 0.01;
  constexpr double kStandardErrors = 4;
  std::erase_if(steps, [](const ClockStep& step) { return !(step.memory_mhz > 0.0 && step.gbps > 0.0); });
  for (size_t index = 0; index < steps.size(); ++index) {
    const ClockStep& base = steps[index];
    const ClockStep& top = steps.back();
    const double noise = kStandardErrors * std::hypot(base.noise.value_or(0), top.noise.value_or(0));
    const bool has_fallen = top.gbps.value_or(0) < (1 - kLeastRise - noise) * base.gbps.value_or(0);
    if ((mhz_of(top) / mhz_of(base)) - 1 < std::max(kLeastRise, noise) && !has_fallen) continue;
    const auto is_flat = [&](const ClockStep& higher) { return gains_little(base, higher); };
    if (std::ranges::all_of(std::span(steps).subspan(index + 1), is_flat)) return base.memory_mhz;
  }
  return std::nullopt;
}

bool is_overclock(const TrialResult& trial, std::optional<double> mhz, std::optional<double> offset) {
  // Sources that count the clock in different ways differ by a factor of two or more.
  constexpr double kMostOverclock = 1.5;
  const auto usual = default_memory_mhz_of(trial.info, trial.telemetry.health);
  return offset > 0.0 || (usual && mhz > (1 + kNominalClockError) * *usual && mhz < kMostOverclock * *usual);
}

bool may_come_from_clocks(const Finding& finding) {
  // No clock makes a card hold less than it claims.
  const bool is_missing_memory = finding.errors && finding.errors->alias_distance && finding.range.size() >= kMiB;
  if (finding.subject.component == Component::link || is_missing_memory) return false;
  const bool is_new_ecc_error = row_of(finding.kind).counter != nullptr && finding.first_seen;
  return finding.symptom() == Symptom::wrong_data || finding.symptom() == Symptom::stopped || is_new_ecc_error ||
         finding.kind == FindingKind::rate_drop;
}

// Whether the user has raised the clock from a clean one to one that fails.
bool was_stepped(const TrialResult& trial) {
  const ClockTable& clocks = trial.telemetry.clocks;
  return clocks.lowest_failing_mhz && clocks.highest_clean_mhz && trial.plan.job.options.until_stopped;
}

// Nothing where the memory failed at a clock that it should manage.
std::optional<std::string> memory_advice(const TrialResult& trial) {
  const ClockTable& clocks = trial.telemetry.clocks;
  if (!fails_by_memory_clock(trial)) return std::nullopt;
  if (!was_stepped(trial)) return "The memory is overclocked. Step back to its default clock, and test again.";
  return advice_on_setting(trial, clocks.at(clocks.best_mhz().value_or(0)));
}

}  // namespace

ClockTable judge_clocks(std::vector<ClockStep> steps, std::optional<double> cut_short_mhz) {
  std::ranges::sort(steps, {}, &ClockStep::memory_mhz);
  ClockTable table{.steps = steps, .cut_short_mhz = cut_short_mhz};
  table.rate_limit_mhz = find_rate_limit(steps);
  // An unknown clock sorts first, so errors at one leave no clock clean.
  bool is_in_doubt = false;
  for (const ClockStep& step : steps) {
    if (!step.is_clean()) {
      table.lowest_failing_mhz = step.memory_mhz;
      break;
    }
    is_in_doubt = is_in_doubt || step.in_doubt ||
                  (cut_short_mhz && (step.memory_mhz > cut_short_mhz || is_same_clock(mhz_of(step), *cut_short_mhz)));
    if (step.checked_bytes > 0 && !is_in_doubt) table.highest_clean_mhz = step.memory_mhz;
  }
  return table;
}

// CUDA's figure is the rated boost clock, which every cool card exceeds.
std::optional<double> default_core_mhz_of(const DeviceInfo& device, const Health& health) {
  if (health.default_core_mhz > 0.0) return health.default_core_mhz;
  return device.vendor != "NVIDIA" && device.core_khz > 0 ? std::optional(device.core_khz / 1e3) : std::nullopt;
}

bool has_overclocked_memory(const TrialResult& trial) {
  return is_overclock(trial, trial.telemetry.under_load.memory_mhz, trial.telemetry.under_load.memory_offset);
}

bool has_overclocked_core(const TrialResult& trial) { return trial.telemetry.under_load.core_offset > 0.0; }

bool is_at_default_memory_clock(const TrialResult& trial) {
  return trial.telemetry.under_load.memory_mhz && default_memory_mhz_of(trial.info, trial.telemetry.health) &&
         !has_overclocked_memory(trial);
}

bool fails_by_memory_clock(const TrialResult& trial) {
  const ClockTable& clocks = trial.telemetry.clocks;
  const Sensors& loaded = trial.telemetry.under_load;
  // Where no clock has errors, the finding may have come at any of them.
  ClockStep failing = clocks.steps.empty() ? ClockStep{loaded.memory_mhz, loaded.memory_offset} : clocks.steps.front();
  if (clocks.lowest_failing_mhz) failing = clocks.at(*clocks.lowest_failing_mhz);
  const bool has_default = default_memory_mhz_of(trial.info, trial.telemetry.health).has_value();
  return is_overclock(trial, failing.memory_mhz, failing.memory_offset) || (!has_default && was_stepped(trial));
}

std::optional<std::string> advice_on_overclock(const Finding& finding, const TrialResult& trial) {
  if (!may_come_from_clocks(finding)) return std::nullopt;
  // What an experiment has put down to one multiprocessor owes nothing to the memory's clock.
  std::optional<std::string> advice = finding.subject.unit ? std::nullopt : memory_advice(trial);
  if (!advice && has_overclocked_core(trial))
    advice = "The core is overclocked. Step back to its default clock, and test again.";
  if (advice) *advice += " Only a failure at the default clocks shows that the card is bad.";
  return advice;
}

std::optional<std::string> describe_missed_clock(const TrialPlanned& plan, bool uses_twin, const Health& health,
                                                 const Sensors& loaded) {
  DeviceInfo device = plan.job.device;
  if (device.kind != MemoryKind::discrete || !is_consumer_card(device, health)) return std::nullopt;
  if (uses_twin) device.backend = "vulkan";
  const MemoryClock clock = memory_clock_of(device, health, loaded);
  const bool may_be_held = clock == MemoryClock::unknown && device.backend == "cuda" && is_named_geforce(device);
  if (clock != MemoryClock::held && clock != MemoryClock::low && !may_be_held) return std::nullopt;

  const auto full = full_memory_mhz_of(device, health, loaded);
  std::vector<std::string> remarks;
  if (loaded.memory_mhz && loaded.memory_mhz < full)
    remarks.push_back(fmt::format("it ran at {} of {}", format_mhz(*loaded.memory_mhz), format_mhz(full.value_or(0))));
  if (device.backend == "vulkan") remarks.emplace_back("Vulkan did not reach that clock either");
  if (plan.lacks_twin) remarks.emplace_back("that needs the card's Vulkan driver");
  return "the memory at the clock of games" + (remarks.empty() ? "" : " (" + joined(remarks, "; ") + ")");
}

std::optional<std::string> missed_clock_of(const TrialResult& trial) {
  if (!trial.memory.arena) return std::nullopt;
  return describe_missed_clock(trial.plan, trial.memory_twin.has_value(), trial.telemetry.health,
                               trial.telemetry.under_load);
}

}  // namespace vramwalk
