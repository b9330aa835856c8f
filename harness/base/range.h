#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/fields.h"
#include "base/lists.h"

namespace vramwalk {

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

inline constexpr u64 kKiB = 1024;
inline constexpr u64 kMiB = 1024 * kKiB;
inline constexpr u64 kGiB = 1024 * kMiB;
inline constexpr u64 kTiB = 1024 * kGiB;

constexpr u64 round_down(u64 value, u64 multiple) { return value - (value % multiple); }
constexpr u64 round_up(u64 value, u64 multiple) { return round_down(value + multiple - 1, multiple); }
constexpr u64 subtract_or_zero(u64 from, u64 amount) { return from > amount ? from - amount : 0; }
constexpr double ratio(u64 part, u64 whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

// Byte offsets into the arena; `end` is exclusive.
struct Range {
  u64 begin = 0;
  u64 end = 0;

  [[nodiscard]] u64 size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return end <= begin; }
  [[nodiscard]] bool contains(u64 offset) const { return begin <= offset && offset < end; }
  [[nodiscard]] bool overlaps(Range other) const { return !clipped_to(other).empty(); }
  [[nodiscard]] Range clipped_to(Range other) const {
    const u64 first = std::max(begin, other.begin);
    return {first, std::max(first, std::min(end, other.end))};
  }
  [[nodiscard]] Range joined_with(Range other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  bool operator==(const Range&) const = default;
};
VRAMWALK_FIELDS(Range, begin, end)

// Sorted ranges that neither overlap nor touch.
class RangeSet {
 public:
  void add(Range range);
  void remove(Range range);
  [[nodiscard]] bool overlaps(Range range) const;
  [[nodiscard]] u64 bytes() const;
  [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }

 private:
  std::vector<Range> ranges_;
};

u64 total_bytes(const std::vector<Range>& ranges);

bool any_overlaps(const std::vector<Range>& ranges, Range range);

// What is left of `ranges` outside `hole`, in the same order.
std::vector<Range> without(const std::vector<Range>& ranges, Range hole);
std::vector<Range> without(std::vector<Range> ranges, const std::vector<Range>& holes);

}  // namespace vramwalk
