// Bandwidth and latency against the size of a buffer, and the caches that they show.
#pragma once

#include "model/device_info.h"

namespace vramwalk {

// A buffer that is read again and again. As a level of cache, `bytes` is the size at which that ends.
struct CurvePoint {
  u64 bytes = 0;
  double gbps = 0;        // with every multiprocessor reading
  double latency_ns = 0;  // of one thread's dependent loads
  // As shares of those. Nothing where they were measured once.
  std::optional<double> gbps_noise{};
  std::optional<double> latency_noise{};
};
VRAMWALK_FIELDS(CurvePoint, bytes, gbps, latency_ns, gbps_noise, latency_noise)

// The latency curve by stride loads from so many places at every stride. They overflow a GPU's first cache, which
// needs no translation of addresses, and fit in its second. So what grows with the stride is the number of pages.
inline constexpr u64 kStridedPlaces = 8192;

// The latency of loads from places that lie so far apart.
struct StridePoint {
  u64 stride_bytes = 0;
  double latency_ns = 0;

  [[nodiscard]] u64 span_bytes() const { return kStridedPlaces * stride_bytes; }
};
VRAMWALK_FIELDS(StridePoint, stride_bytes, latency_ns)

// Whether every point has both figures.
bool is_whole(const std::vector<CurvePoint>& curve);

// The caches that a whole curve shows, from the first on. `claimed` moves no edge, and only helps to tell which edges
// are those of caches.
std::vector<CurvePoint> find_levels(const std::vector<CurvePoint>& curve, const std::vector<ClaimedCache>& claimed);

// For each size at which a level ends, the cache that it is, where the driver tells of one.
std::vector<std::optional<ClaimedCache>> match_claims(const std::vector<u64>& ends,
                                                      const std::vector<ClaimedCache>& claimed);

// The widest span of addresses over which loads are as fast as over a narrow one. Nothing where all are.
std::optional<u64> tlb_reach_of(const std::vector<StridePoint>& strides);

}  // namespace vramwalk
