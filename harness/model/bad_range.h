#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/enum.h"
#include "base/range.h"
#include "model/health.h"

namespace vramwalk {

inline constexpr size_t kMaxBadRanges = 256;
inline constexpr size_t kMaxRangeSamples = 8;
inline constexpr size_t kMaxRangePositions = 32;
// Of --samples, for each device.
inline constexpr u64 kMaxKeptSamples = 100000;

// The way in which memory goes wrong, as far as repeated reads and writes have shown it.
VRAMWALK_ENUM(Signature, unknown, stuck, disturbed, transient, alias, retention)

// One wrong 32-bit word.
struct Sample {
  u64 offset = 0;
  u32 expected = 0;
  u32 read = 0;
  std::optional<u32> reread{};  // from DRAM, after the cache was emptied
  std::optional<u32> unit{};    // the multiprocessor that read it
};
VRAMWALK_FIELDS(Sample, offset, expected, read, reread, unit)

// The numbers of the bits that are set.
std::vector<u32> bits_in(u64 mask);

// Neighbouring wrong words that look like one defect, with their counts.
struct BadRange {
  Range range;
  u64 errors = 0;  // wrong reads of a word; one bad word counts once in each pass that sees it
  std::array<u64, 32> bit_errors{};
  Signature signature = Signature::unknown;
  bool scattered = false;               // right words may lie between the wrong ones
  std::optional<i64> alias_distance{};  // from this range to the one whose data it holds
  std::vector<Sample> samples{};
  std::vector<u64> positions{};  // of wrong words from all over the range, in which to look for a period
  std::string test{};
  u64 round = 1;
  Moment first_seen{};
  // By bit, the reads of a 0 as 1 and of a 1 as 0. Where errors are dense only some are sampled, and only those count.
  std::array<u64, 32> read_as_1{};
  std::array<u64, 32> read_as_0{};

  static BadRange of_word(const Sample& sample);
  // For a word that `errors` and `bit_errors` count already.
  void add_sample(const Sample& sample);
  void add_counts(const BadRange& other);
  [[nodiscard]] u32 bit_mask() const;
  [[nodiscard]] std::vector<u32> bits() const;
};
VRAMWALK_FIELDS(BadRange, range, errors, bit_errors, signature, scattered, alias_distance, samples, positions, test,
                round, first_seen, read_as_1, read_as_0)

// For an alias, the range whose data `bad` holds.
std::optional<Range> alias_source_of(const BadRange& bad);

// Joins ranges that look like one defect, then the closest others of one signature until at most `limit` are left.
// Counts stay exact; only samples are dropped. The result is sorted by offset.
std::vector<BadRange> merge_bad_ranges(std::vector<BadRange> ranges, size_t limit = kMaxBadRanges);

// Merges `more` into `ranges`.
void add_bad_ranges(std::vector<BadRange>& ranges, const std::vector<BadRange>& more);

}  // namespace vramwalk
