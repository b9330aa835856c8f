#include "judge/memory_diagnosis.h"

#include <set>

#include "base/text.h"
#include "judge/clocks.h"
#include "judge/corruption.h"
#include "judge/summary.h"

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

bool is_one_bit(const BadRange& bad) { return bad.range.size() == sizeof(u32) && bad.bits().size() == 1; }

// Each new allocation can show the same cell at another offset, but at the same place in its page.
size_t count_cells(const BadRanges& errors, bool has_reallocated) {
  std::set<std::pair<u64, u32>> cells;
  for (const BadRange& bad : errors)
    cells.emplace(has_reallocated ? bad.range.begin % (4 * kKiB) : bad.range.begin, bad.bit_mask());
  return cells.size();
}

// The same few bits, each at many addresses, over a good part of the memory.
std::optional<Diagnosis> diagnose_data_line(const BadRanges& errors, u64 tested_bytes) {
  constexpr size_t kLeastPlaces = 6;
  constexpr size_t kMostBits = 8;
  constexpr u64 kLeastShare = 32;
  std::map<u32, size_t> places;
  Range hull = errors.front().range;
  for (const BadRange& bad : errors) {
    for (const u32 bit : bad.bits()) places[bit] += bad.samples.size();
    hull = hull.joined_with(bad.range);
  }
  const auto is_rare = [](const auto& bit) { return bit.second < kLeastPlaces; };
  if (places.empty() || places.size() > kMostBits || std::ranges::any_of(places, is_rare) ||
      hull.size() < tested_bytes / kLeastShare)
    return std::nullopt;
  const std::vector<u32> bits = transformed(places, [](const auto& bit) { return bit.first; });
  // One line carries both halves of a word, one after the other.
  const bool is_one = bits.size() == 1 || (bits.size() == 2 && bits[1] == bits[0] + 16);
  return Diagnosis{Defect::data_line, fmt::format("probably has {} to its memory: {} {} wrong at many addresses",
                                                  is_one ? "one bad data line" : "bad data lines", describe_bits(bits),
                                                  bits.size() == 1 ? "goes" : "go")};
}

Diagnosis diagnose_wrong_words(const TrialResult& trial, const BadRanges& errors) {
  const u64 wrong_reads = sum_of(errors, &BadRange::errors);
  if (wrong_reads == 0) return {Defect::other, "returned wrong data"};
  if (wrong_reads == 1) return {Defect::other, "returned wrong data once"};
  const bool are_cells =
      std::ranges::all_of(errors, [](const BadRange& bad) { return is_one_bit(bad) && bad.errors > 1; });
  const size_t cells = count_cells(errors, !trial.memory.sizes.empty());
  if (are_cells && cells == 1) return {Defect::cell, "has one bad memory cell"};
  if (const auto line = diagnose_data_line(errors, trial.memory.tested_bytes)) return *line;
  if (are_cells) return {Defect::cell, "has " + counted(cells, "bad memory cell")};
  return {Defect::other, "returned wrong data in " + counted(errors.size(), "range") + " of its memory"};
}

}  // namespace

Diagnosis diagnose_memory(const TrialResult& trial, const std::vector<Finding>& findings) {
  if (const auto missing = diagnose_missing_memory(trial)) return *missing;
  const BadRanges errors = transformed(findings, [](const Finding& each) { return each.errors.value_or(BadRange{}); });
  Diagnosis diagnosis = diagnose_wrong_words(trial, errors);
  // A bit that could not be set in several tries needs no second run, once the clock is known to be the default.
  const bool is_stuck = includes(errors, Signature::stuck, &BadRange::signature);
  if (diagnosis.defect != Defect::other && is_stuck && is_at_default_memory_clock(trial))
    diagnosis.advice = {
        "Return the card, or have its memory repaired. The defect is lasting, and no overclock explains it."};
  return diagnosis;
}

}  // namespace vramwalk
