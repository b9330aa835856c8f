#include "report/run/card_facts.h"

#include "base/statistics.h"
#include "base/text.h"
#include "judge/clocks.h"
#include "judge/slowness.h"
#include "judge/summary.h"
#include "model/board_maker.h"
#include "report/health_text.h"

namespace vramwalk {
namespace {

std::string describe_board(const TrialResult& trial) {
  const Health& health = trial.telemetry.health;
  std::vector<std::string> parts;
  if (health.subsystem > 0U)
    parts.push_back(fmt::format("made by {} ({})", board_maker_of(health.subsystem.value_or(0)),
                                format_subsystem(health.subsystem.value_or(0))));
  if (trial.info.bus_bits > 0) parts.push_back(fmt::format("{}-bit memory bus", trial.info.bus_bits));
  for (const auto& [label, text] : std::to_array<std::pair<const char*, std::string>>(
           {{"serial ", health.serial}, {"VBIOS ", health.vbios}, {"driver ", health.driver}, {"", trial.info.uuid}})) {
    if (!text.empty()) parts.push_back(label + text);
  }
  return joined(parts);
}

std::string describe_clock(const char* part, double mhz, std::optional<double> default_mhz, bool is_overclocked) {
  std::string remark = "default " + (default_mhz ? "maximum " + format_mhz(*default_mhz) : "unknown");
  if (is_overclocked)
    remark.insert(0, default_mhz && mhz > *default_mhz ? "overclocked; " : "an overclock offset is set; ");
  return fmt::format("{} {} ({})", part, format_mhz(mhz), remark);
}

std::string describe_clocks(const TrialResult& trial) {
  const Sensors& loaded = trial.telemetry.under_load;
  const Health& health = trial.telemetry.health;
  std::vector<std::string> parts;
  if (loaded.memory_mhz) {
    parts.push_back(describe_clock("memory", *loaded.memory_mhz, default_memory_mhz_of(trial.info, health),
                                   has_overclocked_memory(trial)));
  }
  if (loaded.core_mhz) {
    parts.push_back(
        describe_clock("core", *loaded.core_mhz, default_core_mhz_of(trial.info, health), has_overclocked_core(trial)));
  }
  return joined(parts);
}

std::string describe_loaded_link(const TrialResult& trial) {
  const Health& health = trial.telemetry.health;
  if (health.has_c2c_link) return trial.loaded ? describe_link(health) : "";
  Health loaded;
  loaded.link_generation = trial.telemetry.under_load.link_generation;
  loaded.link_width = trial.telemetry.under_load.link_width;
  Health best;
  best.link_generation = std::max({health.full_link_generation, health.link_generation, loaded.link_generation});
  best.link_width = std::max(health.full_link_width, loaded.link_width);
  if (!loaded.link_width) return "";
  return describe_link(loaded) + (loaded == best ? "" : "; the card can do " + describe_link(best));
}

// Where the clock was moved, the table by clock has the rates.
std::string describe_traffic(const TrialResult& trial) {
  std::vector<double> rates;
  for (const TimePoint& point : trial.telemetry.timeline) {
    if (point.gbps) rates.push_back(*point.gbps);
  }
  return rates.empty() || trial.telemetry.clocks.steps.size() > 1 ? "" : describe_rate(median(rates), trial.info);
}

std::string describe_unread(const TrialResult& trial) {
  const Sensors& peak = trial.telemetry.peak;
  const bool is_discrete = trial.info.kind == MemoryKind::discrete;
  if ((!trial.loaded && !trial.passive) || (!is_discrete && trial.info.kind != MemoryKind::integrated)) return "";
  const Health& health = trial.telemetry.health;
  std::vector<std::string> unread;
  for (const auto& [is_missing, name] :
       {std::pair{is_discrete && !peak.memory_celsius, "memory temperature"},
        {!peak.celsius(), "core temperature"},
        {!peak.memory_mhz, "memory clock"},
        {!peak.core_mhz, "core clock"},
        {!peak.watts, "power"},
        {is_discrete && !trial.telemetry.under_load.link_width && describe_link(health).empty(), "PCIe link"},
        {is_discrete && !health.counters.contains(counters::kLinkReplays),
         health.has_c2c_link ? "C2C errors" : "PCIe errors"},
        {trial.info.platform == Platform::linux_ && !trial.telemetry.log_position, "the kernel's log"}}) {
    if (is_missing) unread.emplace_back(name);
  }
  const bool may_be_hot = is_discrete && !peak.memory_celsius && peak.celsius();
  return joined(unread) + (may_be_hot ? ". The memory can be far hotter than the core" : "");
}

std::string describe_twin(const TrialResult& trial) {
  if (!trial.memory_twin) return "";
  return fmt::format(
      "{} ({}), since {}", trial.memory_twin->id, trial.memory_twin->driver,
      trial.info.backend == "cuda" ? "CUDA runs it at a lower clock than games" : "HIP does not reach all of it");
}

std::string describe_passive_check(const TrialResult& trial) {
  if (!trial.passive) return "";
  return fmt::format("{}no test was run, and only what the card reports was read",
                     trial.passive == PassiveReason::busy ? "another program was using it, so " : "");
}

}  // namespace

Table card_facts(const TrialResult& trial) {
  const bool has_history = (trial.memory.arena || trial.passive) && trial.info.kind == MemoryKind::discrete;
  const bool is_gpu = trial.info.kind != MemoryKind::host && trial.info.kind != MemoryKind::software;
  Table facts;
  facts.rows = {{"Device", describe_device(trial.info)},
                {"Memory tested through", describe_twin(trial)},
                {"HIP runtime", trial.info.library},
                {"Checked passively", describe_passive_check(trial)},
                {"Board", is_gpu ? describe_board(trial) : ""},
                {"Highest clocks", describe_clocks(trial)},
                {"Link under load", describe_loaded_link(trial)},
                {"Rate under load", describe_traffic(trial)},
                {"Highest readings", describe_peaks(trial)},
                {"Could not be read", describe_unread(trial)},
                {"History", has_history ? describe_history(trial.info, trial.telemetry.health) : ""}};
  std::erase_if(facts.rows, [](const TableRow& fact) { return fact.back().text.empty(); });
  return facts;
}

std::vector<std::string> notable_conditions(const TrialResult& trial) {
  const TelemetryResult& telemetry = trial.telemetry;
  std::vector<std::string> notes;
  const std::vector<std::string> reasons = unusual_reasons(telemetry.peak);
  if (!reasons.empty() && trial.findings.empty()) notes.push_back("The card was held back by " + listed(reasons));
  if (has_overclocked_memory(trial) && !trial.plan.job.options.until_stopped)
    notes.emplace_back("Its memory is overclocked");
  if (has_overclocked_core(trial)) notes.emplace_back("Its core is overclocked");
  if (has_capped_memory_clock(trial)) notes.emplace_back("A power cap kept its memory far below its full clock");
  std::vector<std::string> past;
  const Counters& counts = telemetry.health.counters;
  if (const u64 errors = count_in(counts, counters::kLifetimeUncorrected).value_or(0))
    past.push_back(counted(errors, "uncorrectable error"));
  if (const u64 rows = count_in(counts, counters::kRetired).value_or(0)) past.push_back(counted(rows, "retired row"));
  if (!past.empty()) notes.push_back("Its history has " + listed(past));
  return notes;
}

}  // namespace vramwalk
