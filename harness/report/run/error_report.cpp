#include "report/run/error_report.h"

#include <cmath>
#include <numeric>

#include "base/text.h"
#include "base/units.h"

namespace vramwalk {
namespace {

u64 total_of(const std::array<u64, 32>& counts) { return std::reduce(counts.begin(), counts.end()); }

BadRange sum_of_errors(const TrialResult& trial) {
  BadRange all;
  for (const Finding& finding : trial.findings) {
    if (finding.errors) all.add_counts(*finding.errors);
  }
  return all;
}

std::string in_words(double number) {
  for (const auto& [unit, name] : {std::pair{1e12, "trillion"}, {1e9, "billion"}, {1e6, "million"}}) {
    if (number >= unit) return fmt::format("{:.1f} {}", number / unit, name);
  }
  return with_separators(static_cast<u64>(std::llround(number)));
}

std::string describe_error_rate(u64 errors, u64 checked_bytes) {
  if (checked_bytes < errors * sizeof(u32)) return "";
  return fmt::format("{} in {} checked, or 1 in {} words.", describe_wrong_reads(errors), format_bytes(checked_bytes),
                     in_words(ratio(checked_bytes / sizeof(u32), errors)));
}

}  // namespace

std::string describe_wrong_reads(u64 count) {
  return with_separators(count) + (count == 1 ? " wrong read" : " wrong reads");
}

Blocks errors_by_bit(const TrialResult& trial) {
  // More than this are easier to take in from a chart.
  constexpr size_t kFewBits = 4;
  const BadRange all = sum_of_errors(trial);
  const std::vector<u32> bits = all.bits();
  if (bits.empty() || all.errors == 0) return {};
  Table table{"Errors by bit of the 32-bit word", {"Bit", "Wrong reads", "0 read as 1", "1 read as 0"}};
  Chart chart{.title = "Wrong reads by bit",
              .x_label = "Bit of the 32-bit word",
              .y_label = "Wrong reads",
              .series = {Series{}},
              .x_end = 31.5,
              .bar_width = 1};
  for (const u32 bit : bits) {
    table.rows.push_back({std::to_string(bit), with_separators(all.bit_errors[bit]),
                          with_separators(all.read_as_1[bit]), with_separators(all.read_as_0[bit])});
    chart.series[0].points.push_back({static_cast<double>(bit), static_cast<double>(all.bit_errors[bit])});
  }
  if (total_of(all.read_as_1) + total_of(all.read_as_0) < total_of(all.bit_errors))
    table.legend = "The last two columns count only the errors that were sampled.";
  Blocks blocks{Sentence{describe_error_rate(all.errors, trial.memory.checked_bytes), "Error rate"}};
  // Where every bit is wrong, whole words are, and the counts say nothing.
  if (bits.size() < all.bit_errors.size()) blocks.emplace_back(table);
  if (bits.size() > kFewBits) blocks.emplace_back(chart);
  return blocks;
}

}  // namespace vramwalk
