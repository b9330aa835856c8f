#include "judge/memory_diagnosis.h"

#include <set>

#include "base/text.h"
#include "judge/clocks.h"
#include "judge/clues.h"
#include "judge/corruption.h"
#include "judge/summary.h"
#include "judge/test_history.h"

namespace vramwalk {
namespace {

using BadRanges = std::vector<BadRange>;

// A smaller overlap is more likely a slip in the driver's mapping than a card that lies about its size.
std::optional<Diagnosis> diagnose_missing_memory(const TrialResult& trial) {
  constexpr u64 kLeastShare = 16;
  const u64 claimed = trial.info.memory_bytes;
  const u64 at_most = trial.memory.real_capacity_bytes.value_or(claimed);
  const u64 copies = subtract_or_zero(claimed, at_most);
  if (trial.info.kind != MemoryKind::discrete || copies < std::max(kMiB, claimed / kLeastShare)) return std::nullopt;
  // The little that was not tested shares its cells with the rest too.
  const u64 distinct = subtract_or_zero(trial.memory.tested_bytes, copies);
  const bool is_whole = !low_share_of(trial) && distinct > 0;
  return Diagnosis{
      Defect::missing_memory,
      fmt::format("has less memory than it claims: {} {}, not {}", is_whole ? "about" : "at most",
                  format_bytes(is_whole ? distinct : at_most), format_bytes(claimed)),
      fmt::format("Writing to one part of it changes another: {} of its addresses lead to the same cells as others.",
                  format_bytes(copies)),
      {"Return the card. It is a fake, or an address line is broken, and no setting will mend that."}};
}

std::optional<Diagnosis> diagnose_mapping(const BadRanges& errors) {
  if (!std::ranges::all_of(errors, [](const BadRange& bad) { return driver_clue(bad).has_value(); }))
    return std::nullopt;
  return Diagnosis{Defect::driver,
                   fmt::format("loses all data in {} of its memory, which points to the driver",
                               format_bytes(total_bytes(transformed(errors, &BadRange::range)))),
                   "",
                   {"Install another version of the driver, and run it again. If it still fails, return the card: it "
                    "may have less memory than it claims."}};
}

bool is_bad_cell(const BadRange& bad) {
  return bad.range.size() == sizeof(u32) && bad.bits().size() == 1 && bad.errors > 1;
}

// Each new allocation can show the same cell at another offset, but at the same place in its page. Cells that the first
// failing run of a test met are different cells all the same.
size_t count_cells(const BadRanges& cells, const TrialResult& trial) {
  if (trial.memory.grid.empty()) return cells.size();
  const BadRange& first =
      *std::ranges::min_element(cells, {}, [](const BadRange& bad) { return bad.first_seen.seconds; });
  const auto test = std::ranges::find(trial.tests, first.test, [](const TestResult& each) { return each.totals.test; });
  const bool can_tell = test != trial.tests.end() && test->totals.runs > 1;
  const double one_run = can_tell ? seconds_per_run(*test) : -1;
  std::set<std::pair<u64, u32>> places;
  size_t together = 0;
  for (const BadRange& bad : cells) {
    places.emplace(bad.range.begin % (4 * kKiB), bad.bit_mask());
    if (bad.test == first.test && bad.first_seen.seconds - first.first_seen.seconds <= 2 * one_run) ++together;
  }
  return std::max(places.size(), together);
}

std::string describe_cells(size_t count) {
  return count == 1 ? "one bad memory cell" : counted(count, "bad memory cell");
}

std::optional<Diagnosis> diagnose_data_line(const BadRanges& errors, u64 tested_bytes) {
  const auto line = find_data_line(errors, tested_bytes);
  if (!line) return std::nullopt;
  const auto& [bits, strays] = *line;
  // One line carries both halves of a word, one after the other.
  const bool is_one = bits.size() == 1 || (bits.size() == 2 && bits[1] == bits[0] + 16);
  return Diagnosis{Defect::data_line, fmt::format("probably has {} to its memory: {} {} wrong at many addresses{}",
                                                  is_one ? "one bad data line" : "bad data lines", describe_bits(bits),
                                                  bits.size() == 1 ? "goes" : "go",
                                                  strays.empty() ? "" : ", and " + describe_bits(strays) + " at few")};
}

Diagnosis diagnose_wrong_words(const TrialResult& trial, const BadRanges& errors) {
  // A wrong checksum shows no bit, and only roughly a place.
  const BadRanges located = filtered(errors, [](const BadRange& bad) { return bad.bit_mask() != 0; });
  if (sum_of(errors, &BadRange::errors) == 1) return {Defect::other, "returned wrong data once"};
  if (located.empty()) return {Defect::other, "returned wrong data"};
  const BadRanges cells = filtered(located, is_bad_cell);
  const size_t cell_count = cells.empty() ? 0 : count_cells(cells, trial);
  const bool are_cells = cells.size() == errors.size();
  if (are_cells && cell_count == 1) return {Defect::cell, "has " + describe_cells(1)};
  if (const auto line = diagnose_data_line(located, trial.memory.tested_bytes)) return *line;
  if (are_cells) return {Defect::cell, "has " + describe_cells(cell_count)};
  if (std::ranges::all_of(errors, [](const BadRange& bad) { return bad.signature == Signature::retention; }))
    return {Defect::cell, "has memory cells that lose their data"};
  return {Defect::other, "returned wrong data in " + counted(errors.size(), "range") + " of its memory"};
}

// A stored finding has the test and the moment of its errors.
BadRange errors_of(const Finding& finding) {
  BadRange bad = finding.errors.value_or(BadRange{});
  bad.test = finding.test;
  bad.first_seen = finding.first_seen.value_or(Moment{});
  return bad;
}

}  // namespace

Diagnosis diagnose_memory(const TrialResult& trial, const std::vector<Finding>& findings) {
  if (const auto missing = diagnose_missing_memory(trial)) return *missing;
  const BadRanges errors = transformed(findings, errors_of);
  const bool is_card = trial.info.kind == MemoryKind::discrete;
  if (const auto mapping = is_card ? diagnose_mapping(errors) : std::nullopt) return *mapping;
  Diagnosis diagnosis = diagnose_wrong_words(trial, errors);
  // A bit that could not be set in several tries needs no second run, once the clock is known to be the default.
  const bool is_stuck = includes(errors, Signature::stuck, &BadRange::signature);
  if (is_card && diagnosis.defect != Defect::other && is_stuck && is_at_default_memory_clock(trial))
    diagnosis.advice = {
        "Return the card, or have its memory repaired. The defect is lasting, and no overclock explains it."};
  return diagnosis;
}

}  // namespace vramwalk
