#include "report/error_report.h"

#include <numeric>

#include "base/text.h"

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
  return fmt::format("{:.0f}", number);
}

std::string describe_error_rate(u64 errors, u64 checked_bytes) {
  if (checked_bytes < errors * sizeof(u32)) return "";
  return fmt::format("Error rate: {} in {} checked, or 1 in {} words.", counted(errors, "wrong read"),
                     format_bytes(checked_bytes), in_words(ratio(checked_bytes / sizeof(u32), errors)));
}

}  // namespace

ExplainedTable table_by_bit(const TrialResult& trial) {
  const BadRange all = sum_of_errors(trial);
  ExplainedTable table{"Errors by bit of the 32-bit word"};
  if (all.bit_mask() == 0 || all.errors == 0) return table;
  table.rows = {{"Bit", "Wrong reads", "0 read as 1", "1 read as 0"}};
  for (const u32 bit : all.bits()) {
    table.rows.push_back({std::to_string(bit), std::to_string(all.bit_errors[bit]), std::to_string(all.read_as_1[bit]),
                          std::to_string(all.read_as_0[bit])});
  }
  if (total_of(all.read_as_1) + total_of(all.read_as_0) < total_of(all.bit_errors))
    table.sentences.emplace_back("The last two columns count only the errors that were sampled.");
  table.sentences.push_back(describe_error_rate(all.errors, trial.memory.checked_bytes));
  std::erase(table.sentences, "");
  return table;
}

}  // namespace vramwalk
