#include "probes/memory/rig/recent_touches.h"

namespace vramwalk {

void RecentTouches::record_stream(Range range) {
  std::vector<Touch> kept{{range, true}};
  u64 since = range.size();
  for (const Touch& touch : touches_) {
    if (since >= distance_) break;
    // Bytes touched twice fill the cache only once.
    for (const Range& rest : without({touch.range}, range)) {
      kept.push_back({rest, touch.streamed});
      since += touch.streamed ? rest.size() : 0;
    }
  }
  touches_ = std::move(kept);
}

void RecentTouches::record_sparse_access(Range range) {
  if (touches_.empty() || touches_.front().range != range) touches_.insert(touches_.begin(), {range, false});
}

bool RecentTouches::may_be_cached(Range range) const {
  return std::ranges::any_of(touches_, [&](const Touch& touch) { return touch.range.overlaps(range); });
}

}  // namespace vramwalk
