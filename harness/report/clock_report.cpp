#include "report/clock_report.h"

#include "base/text.h"

namespace vramwalk {
namespace {

std::vector<std::string> cells_of(const ClockStep& step, const ClockTable& clocks) {
  std::vector<std::string> remarks;
  if (step.memory_mhz && step.memory_mhz == clocks.rate_limit_mhz) remarks.emplace_back("rate peaks");
  if (step.memory_mhz && step.memory_mhz == clocks.highest_clean_mhz) remarks.emplace_back("highest clean");
  if (step.in_doubt) remarks.emplace_back("in doubt");
  if (step.faults > 0) remarks.push_back(counted(step.faults, "fault"));
  return {step.memory_mhz ? format_mhz(*step.memory_mhz) : "unknown",
          format_seconds(step.seconds),
          format_bytes(step.checked_bytes),
          step.gbps ? format_gbps(*step.gbps) : "-",
          std::to_string(step.errors),
          joined(remarks)};
}

std::string describe_clean_clock(const TrialResult& trial) {
  const ClockTable& clocks = trial.telemetry.clocks;
  if (!clocks.highest_clean_mhz) {
    if (!clocks.steps.front().memory_mhz) return "The memory clock could not be read, so no clock can be named.";
    return clocks.lowest_failing_mhz == clocks.steps.front().memory_mhz
               ? fmt::format("No clock was clean: it failed even at {}, the lowest that was tried.",
                             format_mhz(clocks.lowest_failing_mhz.value_or(0)))
               : "No clock was shown to be clean.";
  }
  const ClockStep& clean = clocks.at(*clocks.highest_clean_mhz);
  const u64 passes = clean.checked_bytes / std::max<u64>(1, total_bytes(trial.memory.tested));
  return fmt::format("The highest clean clock was {}: no error in {} and {} checked, or {} over the memory.{}",
                     format_mhz(*clocks.highest_clean_mhz), format_seconds(clean.seconds),
                     format_bytes(clean.checked_bytes), fmt::format("{} pass{}", passes, passes == 1 ? "" : "es"),
                     clocks.lowest_failing_mhz ? " It failed at " + format_mhz(*clocks.lowest_failing_mhz) + "." : "");
}

std::string describe_doubt(const ClockTable& clocks) {
  const auto step = std::ranges::find(clocks.steps, true, &ClockStep::in_doubt);
  if (step == clocks.steps.end()) return "";
  return fmt::format("{} is in doubt: errors came just as the clock changed from it or to it.",
                     format_mhz(step->memory_mhz.value_or(0)));
}

std::string describe_early_end(const ClockTable& clocks) {
  if (!clocks.cut_short_mhz || clocks.cut_short_mhz == clocks.lowest_failing_mhz) return "";
  return fmt::format("The test ended early at {}, so that clock does not count as clean.",
                     format_mhz(*clocks.cut_short_mhz));
}

std::string describe_rate_limit(const ClockTable& clocks) {
  const auto timed = filtered(clocks.steps, [](const ClockStep& step) { return step.memory_mhz && step.gbps; });
  if (!clocks.rate_limit_mhz)
    return timed.size() > 1 ? "The rate kept rising with the clock, as far as these steps show." : "";
  return fmt::format(
      "The rate stopped rising beyond {}{}. Above that the memory bus is probably retrying bad transfers, which hides "
      "errors as lost speed; a limit on the core's clock or on power can look the same.",
      format_mhz(*clocks.rate_limit_mhz),
      clocks.rate_limit_mhz == timed.front().memory_mhz ? ", the lowest clock that was tried" : "");
}

std::string describe_choice(const TrialResult& trial) {
  const ClockTable& clocks = trial.telemetry.clocks;
  const auto best = clocks.best_mhz();
  if (!best) return "";
  const bool has_limit = clocks.rate_limit_mhz || clocks.lowest_failing_mhz || clocks.cut_short_mhz;
  const std::string limit = has_limit ? fmt::format("Stay at or below {}. ", format_mhz(*best)) : "";
  if (clocks.at(*best).seconds >= kSecondsToWarm) return std::string(trimmed(limit));
  return limit +
         "The card had too little time at that clock to heat up, so confirm it with `vramwalk run standard --device " +
         trial.info.id() + "`.";
}

}  // namespace

ExplainedTable table_by_clock(const TrialResult& trial) {
  const ClockTable& clocks = trial.telemetry.clocks;
  const auto timed = std::ranges::count_if(clocks.steps, [](const ClockStep& step) { return step.gbps.has_value(); });
  const bool is_watch = trial.plan.job.options.until_stopped;
  ExplainedTable table{"By memory clock"};
  if (clocks.steps.empty() || (!is_watch && timed < 2)) return table;
  table.rows = {{"Clock", "Time", "Checked", "Rate", "Errors", ""}};
  for (const ClockStep& step : clocks.steps) table.rows.push_back(cells_of(step, clocks));
  // Elsewhere the card has moved its own clock, and nobody is choosing one.
  if (is_watch)
    table.sentences = {describe_clean_clock(trial), describe_doubt(clocks), describe_early_end(clocks),
                       describe_rate_limit(clocks), describe_choice(trial)};
  std::erase(table.sentences, "");
  return table;
}

}  // namespace vramwalk
