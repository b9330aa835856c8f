#include "base/range.h"

namespace vramwalk {

void RangeSet::add(Range range) {
  if (range.empty()) return;
  const auto first = std::ranges::lower_bound(ranges_, range.begin, {}, &Range::end);
  auto last = first;
  for (; last != ranges_.end() && last->begin <= range.end; ++last) range = range.joined_with(*last);
  ranges_.insert(ranges_.erase(first, last), range);
}

void RangeSet::remove(Range range) { ranges_ = without(ranges_, range); }

bool RangeSet::overlaps(Range range) const { return any_overlaps(ranges_, range); }

u64 RangeSet::bytes() const { return total_bytes(ranges_); }

u64 total_bytes(const std::vector<Range>& ranges) { return sum_of(ranges, &Range::size); }

std::vector<Range> without(const std::vector<Range>& ranges, Range hole) {
  std::vector<Range> rest;
  for (const Range& range : ranges) {
    if (!range.overlaps(hole)) {
      rest.push_back(range);
      continue;
    }
    if (range.begin < hole.begin) rest.push_back({range.begin, hole.begin});
    if (hole.end < range.end) rest.push_back({hole.end, range.end});
  }
  return rest;
}

std::vector<Range> without(std::vector<Range> ranges, const std::vector<Range>& holes) {
  for (const Range& hole : holes) ranges = without(ranges, hole);
  return ranges;
}

bool any_overlaps(const std::vector<Range>& ranges, Range range) {
  return std::ranges::any_of(ranges, [&](Range each) { return each.overlaps(range); });
}

}  // namespace vramwalk
