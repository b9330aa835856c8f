#pragma once

#include <vector>

#include "base/range.h"

namespace vramwalk {

// The memory that may still be in a cache: a range counts until `distance` other bytes have been streamed after it.
class RecentTouches {
 public:
  explicit RecentTouches(u64 distance) : distance_(distance) {}

  // Every byte of `range` was touched.
  void record_stream(Range range);

  // A few words somewhere in `range` were touched: they may be cached, but have pushed nothing out.
  void record_sparse_access(Range range);

  [[nodiscard]] bool may_be_cached(Range range) const;

 private:
  struct Touch {
    Range range;
    bool streamed = false;
  };

  u64 distance_;
  std::vector<Touch> touches_;  // newest first
};

}  // namespace vramwalk
