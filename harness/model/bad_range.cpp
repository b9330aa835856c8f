#include "model/bad_range.h"

#include <bit>
#include <functional>
#include <tuple>
#include <utility>

namespace vramwalk {
namespace {

// Scattered errors in the same bits are taken for one defect across a gap of this size.
constexpr u64 kScatterGap = kMiB;

// Sorting by this only brings the ranges of one signature together.
int group_of(const BadRange& bad) { return static_cast<int>(bad.signature); }

u64 gap_between(const BadRange& low, const BadRange& high) { return subtract_or_zero(high.range.begin, low.range.end); }

// Where most words are wrong, a wide gap is no accident of sampling.
constexpr u64 kSolidBytes = 64 * kKiB;
bool is_solid(const BadRange& bad) { return bad.range.size() >= kSolidBytes && bad.errors >= bad.range.size() / 8; }

bool looks_like_one_defect(const BadRange& low, const BadRange& high) {
  if (low.signature != high.signature || low.alias_distance != high.alias_distance) return false;
  const u64 gap = gap_between(low, high);
  if (gap >= kSolidBytes && (is_solid(low) || is_solid(high))) return false;
  const bool loose = low.scattered || high.scattered || low.signature == Signature::transient;
  return gap == 0 || (loose && gap <= kScatterGap && (low.bit_mask() & high.bit_mask()) != 0);
}

// Keeps items from all over the range, one for each offset.
template <class Item, class OffsetOf>
void thin_out(std::vector<Item>& items, size_t limit, OffsetOf offset_of) {
  std::ranges::stable_sort(items, {}, offset_of);
  const auto repeats = std::ranges::unique(items, {}, offset_of);
  items.erase(repeats.begin(), repeats.end());
  if (items.size() <= limit) return;
  for (size_t i = 1; i < limit; ++i) items[i] = items[i * (items.size() - 1) / (limit - 1)];
  items.resize(limit);
}

void absorb(BadRange& into, const BadRange& other) {
  into.scattered = into.scattered || other.scattered || gap_between(into, other) > 0;
  into.range = into.range.joined_with(other.range);
  if (other.errors > into.errors) {  // the test that saw more is the better one to run again
    into.test = other.test;
    into.round = other.round;
  }
  if (other.first_seen.seconds < into.first_seen.seconds) into.first_seen = other.first_seen;
  into.add_counts(other);
  if (into.alias_distance != other.alias_distance) into.alias_distance.reset();
  extend(into.samples, other.samples);
  extend(into.positions, other.positions);
}

template <class Predicate>
std::vector<BadRange> join_neighbours(std::vector<BadRange> ranges, Predicate belong_together) {
  std::vector<BadRange> merged;
  for (BadRange& range : ranges) {
    merged.push_back(std::move(range));
    // A range that has grown may now belong with the one before it too.
    while (merged.size() > 1 && belong_together(merged[merged.size() - 2], merged.back())) {
      absorb(merged[merged.size() - 2], merged.back());
      merged.pop_back();
    }
  }
  return merged;
}

std::vector<BadRange> join_closest(std::vector<BadRange> ranges, size_t limit) {
  std::ranges::stable_sort(ranges, {}, [](const BadRange& bad) { return std::pair(group_of(bad), bad.range.begin); });
  std::vector<u64> gaps;
  for (size_t i = 1; i < ranges.size(); ++i) {
    if (ranges[i - 1].signature == ranges[i].signature) gaps.push_back(gap_between(ranges[i - 1], ranges[i]));
  }
  if (gaps.empty()) return ranges;
  std::ranges::sort(gaps);
  const u64 widest = gaps[std::min(ranges.size() - limit, gaps.size()) - 1];
  return join_neighbours(std::move(ranges), [&](const BadRange& low, const BadRange& high) {
    return low.signature == high.signature && gap_between(low, high) <= widest;
  });
}

}  // namespace

BadRange BadRange::of_word(const Sample& sample) {
  BadRange bad{.range = {sample.offset, sample.offset + sizeof(u32)}, .errors = 1, .positions = {sample.offset}};
  for (u32 bit = 0; bit < bad.bit_errors.size(); ++bit)
    bad.bit_errors[bit] = ((sample.expected ^ sample.read) >> bit) & 1U;
  bad.add_sample(sample);
  return bad;
}

void BadRange::add_sample(const Sample& sample) {
  samples.push_back(sample);
  for (const u32 bit : bits_in(sample.read & ~sample.expected)) ++read_as_1[bit];
  for (const u32 bit : bits_in(sample.expected & ~sample.read)) ++read_as_0[bit];
}

void BadRange::add_counts(const BadRange& other) {
  errors += other.errors;
  for (const auto counts : {&BadRange::bit_errors, &BadRange::read_as_1, &BadRange::read_as_0})
    std::ranges::transform(this->*counts, other.*counts, (this->*counts).begin(), std::plus());
}

u32 BadRange::bit_mask() const {
  u32 mask = 0;
  for (u32 bit = 0; bit < bit_errors.size(); ++bit) mask |= (bit_errors[bit] != 0 ? 1U : 0U) << bit;
  return mask;
}

std::vector<u32> BadRange::bits() const { return bits_in(bit_mask()); }

std::vector<u32> bits_in(u64 mask) {
  std::vector<u32> set;
  for (; mask != 0; mask &= mask - 1) set.push_back(static_cast<u32>(std::countr_zero(mask)));
  return set;
}

std::optional<Range> alias_source_of(const BadRange& bad) {
  if (!bad.alias_distance) return std::nullopt;
  const auto distance = static_cast<u64>(*bad.alias_distance);
  return Range{bad.range.begin + distance, bad.range.end + distance};
}

std::vector<BadRange> merge_bad_ranges(std::vector<BadRange> ranges, size_t limit) {
  std::ranges::stable_sort(
      ranges, {}, [](const BadRange& bad) { return std::tuple(group_of(bad), bad.alias_distance, bad.range.begin); });
  ranges = join_neighbours(std::move(ranges), looks_like_one_defect);
  if (ranges.size() > limit) ranges = join_closest(std::move(ranges), limit);
  for (BadRange& bad : ranges) {
    thin_out(bad.samples, kMaxRangeSamples, &Sample::offset);
    thin_out(bad.positions, kMaxRangePositions, std::identity());
  }
  std::ranges::stable_sort(ranges, {}, [](const BadRange& bad) { return bad.range.begin; });
  return ranges;
}

void add_bad_ranges(std::vector<BadRange>& ranges, const std::vector<BadRange>& more) {
  extend(ranges, more);
  ranges = merge_bad_ranges(std::move(ranges));
}

}  // namespace vramwalk
