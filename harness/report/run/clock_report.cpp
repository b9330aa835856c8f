#include "report/run/clock_report.h"

#include "base/text.h"
#include "base/units.h"
#include "judge/clock_setting.h"
#include "judge/clocks.h"

namespace vramwalk {
namespace {

TableRow cells_of(const ClockStep& step, const ClockTable& clocks, bool has_offsets) {
  std::vector<std::string> remarks;
  if (step.memory_mhz && step.memory_mhz == clocks.rate_limit_mhz) remarks.emplace_back("rate peaks");
  if (step.memory_mhz && step.memory_mhz == clocks.highest_clean_mhz) remarks.emplace_back("highest clean");
  if (step.in_doubt) remarks.emplace_back("in doubt");
  if (step.faults > 0) remarks.push_back(counted(step.faults, "fault"));
  TableRow row{step.memory_mhz ? format_mhz(*step.memory_mhz) : "unknown",
               format_seconds(step.seconds),
               format_bytes(step.checked_bytes),
               step.gbps ? format_gbps(*step.gbps) : "-",
               Cell(with_separators(step.errors), step.errors > 0 ? std::optional(Verdict::fail) : std::nullopt),
               joined(remarks)};
  const auto offset = offset_mhz_of(clocks, step.memory_offset);
  if (has_offsets) row.insert(row.begin(), offset ? fmt::format("{:+.0f}", *offset) : "?");
  return row;
}

std::string setting_at(const ClockTable& clocks, double mhz) { return describe_setting(clocks, clocks.at(mhz)); }

std::string describe_lack_of_clean_clock(const TrialResult& trial) {
  const ClockTable& clocks = trial.telemetry.clocks;
  if (clocks.highest_clean_mhz) return "";
  if (!clocks.steps.front().memory_mhz) return "The memory clock could not be read, so no clock can be named.";
  // Nobody has moved the clock.
  if (clocks.steps.size() == 1 && !has_overclocked_memory(trial)) return "";
  return clocks.lowest_failing_mhz == clocks.steps.front().memory_mhz
             ? fmt::format("No clock was clean: it failed even at {}, the lowest that was tried.",
                           describe_setting(clocks, clocks.steps.front()))
             : "No clock was shown to be clean.";
}

std::string describe_doubt(const ClockTable& clocks) {
  const auto step = std::ranges::find(clocks.steps, true, &ClockStep::in_doubt);
  if (step == clocks.steps.end()) return "";
  return fmt::format("{} is in doubt: errors came just as the clock changed from it or to it.",
                     capitalized(describe_setting(clocks, *step)));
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
      "The rate stopped rising beyond {}{}. There the memory is probably retrying bad transfers, though a limit on the "
      "core's clock or on power can look the same.",
      setting_at(clocks, *clocks.rate_limit_mhz),
      clocks.rate_limit_mhz == timed.front().memory_mhz ? ", the lowest clock that was tried" : "");
}

}  // namespace

Blocks table_by_clock(const TrialResult& trial) {
  const ClockTable& clocks = trial.telemetry.clocks;
  const auto timed = std::ranges::count_if(clocks.steps, [](const ClockStep& step) { return step.gbps.has_value(); });
  const bool is_watch = trial.plan.job.options.until_stopped;
  if (clocks.steps.empty() || (!is_watch && timed < 2)) return {};
  const bool has_offsets =
      std::ranges::any_of(clocks.steps, [](const auto& step) { return step.memory_offset.has_value(); });
  Table table{"By memory clock", {"Clock", "Time", "Checked", "Rate", "Errors", ""}};
  if (has_offsets) table.head.insert(table.head.begin(), "Offset");
  for (const ClockStep& step : clocks.steps) table.rows.push_back(cells_of(step, clocks, has_offsets));
  // Elsewhere the card has moved its own clock, and nobody is choosing one.
  if (!is_watch) return {table};
  std::vector<std::string> sentences{describe_lack_of_clean_clock(trial), describe_doubt(clocks),
                                     describe_early_end(clocks), describe_rate_limit(clocks)};
  std::erase(sentences, "");
  return {table, Sentence{joined(sentences, " ")}};
}

}  // namespace vramwalk
