#include "report/run/measurements.h"

#include "base/text.h"
#include "base/units.h"
#include "judge/summary.h"
#include "model/link.h"

namespace vramwalk {
namespace {

// A finding names one test, though others may have met the same defect. So beside a failure, no test is called passed.
Cell outcome_of(const TestResult& test, const TrialResult& trial) {
  Verdict worst = Verdict::pass;
  for (const Finding& finding : trial.findings) {
    if (finding.test == test.totals.test) worst = worse_of(worst, finding.verdict);
  }
  if (worst != Verdict::pass) return {worst == Verdict::fail ? "failed" : name_of(worst), worst};
  if (test.status != TestStatus::finished) return replaced(name_of(test.status), "-", " ");
  return trial.verdict == Verdict::fail ? "ran" : "passed";
}

Blocks test_blocks(const TrialResult& trial) {
  Table table{"Tests", {"Test", "Outcome", "Runs", "Time", "Data moved"}};
  std::map<std::string, std::vector<std::string>> skipped;
  for (const TestResult& test : trial.tests) {
    const TestFinished& totals = test.totals;
    if (test.status == TestStatus::skipped) {
      skipped[test.reason].push_back(totals.test);
      continue;
    }
    TableRow& row = table.rows.emplace_back(TableRow{totals.test, outcome_of(test, trial), "", "", ""});
    if (test.status != TestStatus::finished) continue;
    row[2] = with_separators(totals.runs);
    row[3] = format_seconds(totals.seconds);
    row[4] = format_bytes(totals.moved_bytes);
  }
  if (trial.verdict == Verdict::fail) table.legend = "A defect is listed under one test. Others may have met it too.";
  Blocks blocks{table};
  for (const auto& [reason, names] : skipped)
    blocks.emplace_back(Sentence{fmt::format("{} ({}).", listed(names), reason), "Skipped"});
  return blocks;
}

std::string describe_latency(std::vector<LatencyBin> bins) {
  std::ranges::sort(bins, {}, &LatencyBin::nanoseconds);
  return fmt::format("typically {:.0f} ns; at most {:.0f} ns, in {}", bins[bins.size() / 2].nanoseconds,
                     bins.back().nanoseconds, format_range(bins.back().range));
}

std::string describe_limit(const HostLimit& limit) {
  if (!limit.limit_bytes) return "none in force";
  return (limit.room_bytes ? format_bytes(*limit.room_bytes) + " left of " : "") + format_bytes(*limit.limit_bytes);
}

}  // namespace

Table measured_table(const TrialResult& trial) {
  Table table{"Measured", {}};
  for (const Measurement& each : trial.measurements) {
    // The links have a table of their own.
    if (is_of_link(each)) continue;
    const bool is_of_memory =
        each.is_plain_gbps() && !each.name.starts_with("upload") && !each.name.starts_with("download");
    const double peak = is_of_memory ? trial.info.peak_gbps.value_or(0) : 0;
    table.rows.push_back(
        {each.title(),
         each.formatted_value() + (peak > 0 ? fmt::format(", {:.0f}% of its peak", 100 * each.value / peak) : "")});
  }
  if (!trial.memory.latencies.empty()) table.rows.push_back({"latency", describe_latency(trial.memory.latencies)});
  for (const HostLimit& limit : trial.memory.host_limits) table.rows.push_back({limit.name, describe_limit(limit)});
  return table;
}

Blocks measurement_blocks(const TrialResult& trial, bool has_told_figures) {
  Blocks blocks = test_blocks(trial);
  if (!has_told_figures) blocks.emplace_back(measured_table(trial));
  return blocks;
}

}  // namespace vramwalk
